"""The one error that core raises."""


class EncounterError(ValueError):
    """Bad input. The message is one sentence for the user: what is wrong, and the cure."""
