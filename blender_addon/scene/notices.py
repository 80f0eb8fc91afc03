"""What a bake has to warn of, on its way to the report of the running operator."""

from bpy.types import ID

MOST_REPORTED = 5

_waiting: list[str] = []


def tell(message: str) -> None:
    _waiting.append(message)


def take() -> list[str]:
    """The messages since the last call. Those beyond the first few are only counted."""
    messages = list(dict.fromkeys(_waiting))
    _waiting.clear()
    if (more := len(messages) - MOST_REPORTED) > 1:
        return [*messages[:MOST_REPORTED], f"There were {more:,} more warnings like these"]
    return messages


def keep_if_unused(block: ID | None) -> None:
    """Blender does not save a data-block that nothing uses, unless it has a fake user."""
    if block is not None and not block.users:
        block.use_fake_user = True
        tell(f"Nothing uses the {block.id_type.lower()} '{block.name}' now: it has a fake user")
