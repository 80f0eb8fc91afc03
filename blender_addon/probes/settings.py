"""`obj.encounter.probe`. The object that has it is the origin."""

from ..ui import props


class ProbeSettings(props.RoleSettings):
    a: props.object_pointer("A", "The object at the tip of the first vector")
    b: props.object_pointer("B", "The object at the tip of the second vector")
    use_facing: props.flag(
        "Facing", "Take the way that this object faces as a, at length 1", False, **props.FIXED
    )
    forward_axis: props.track_axis("Forward", "The object's own axis that it faces along")
    on_ground: props.flag("On Ground", "Ignore heights, and measure as seen from above", False)
    normalize: props.flag("Normalize", "Take both vectors at length 1", False)
    show_labels: props.flag("Labels", "Write the numbers in the viewport", True)
    show_projection: props.flag("Projection", "Show the part of a that lies along b", False)
    show_mirror: props.flag(
        "Mirror", "Show a after a bounce off the plane whose normal is b", False
    )
    show_distance: props.flag(
        "Distance", "Show the distance between the tips, with its legs along X, Y and Z", False
    )
    show_engine_cross: props.flag(
        "Engine's a × b", "In a left-handed engine, also show the arrow that its cross gives", False
    )
    use_mesh_animation: props.flag(
        "Animation", "Probe to Mesh follows the whole frame range", True, **props.FIXED
    )
    use_mesh_labels: props.flag(
        "Labels", "Probe to Mesh also makes labels, which face the camera", True, **props.FIXED
    )
