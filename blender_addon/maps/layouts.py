"""What a layout map is made from."""

from dataclasses import dataclass, field, replace

from bpy.types import Object, Scene

from ...core.layout.layout_map import LayoutMap, layout_map
from ...core.navigation.graph import Navigator
from ...core.simulation.scenario import Marker, Scenario
from ...core.work import Work
from ...core.world.level import AnimatedLevel
from ..baking.fingerprints import LEVEL, UNDISTURBED, AnyOrder, Fields
from ..context import Context
from ..reading.guards import feet_and_height
from ..reading.links import link_inputs
from ..reading.samples import Samples
from ..reading.scenario import figures_of
from ..scene import changes
from ..scene.objects import alive, lineage
from ..scene.settings import peek, settings
from ..scene.units import Clock, metres, player_body
from .reading import read_with_movers

_navigator = changes.Memory[None, Navigator](outlasts_undo=True)


def _marking(scene: Scene) -> set[Object]:
    """The spawns and their parts."""
    collection = peek(scene, "spawns")
    found = {obj for obj in collection.all_objects if alive(obj, scene)} if collection else set()
    return found or set(figures_of(scene)[:1])


def teams_of(scene: Scene) -> list[list[Object]]:
    """The spawns of each collection inside Spawns are one team. Any other is on its own."""
    marking, collection = _marking(scene), peek(scene, "spawns")
    teams: dict[object, list[Object]] = {}
    for obj in sorted(marking, key=lambda obj: obj.name):
        if len(marking.intersection(lineage(obj))) == 1:
            inner = collection.children if collection else ()
            team = next((one for one in inner if obj in one.all_objects[:]), obj)
            teams.setdefault(team, []).append(obj)
    return list(teams.values())


def layout_inputs(context: Context, scene: Scene) -> list[object]:
    shared = Fields(settings(scene), ("cell_size", "walk_speed", "sight_height"))
    teams = AnyOrder([AnyOrder(team) for team in teams_of(scene)])
    level = LEVEL, link_inputs(scene), AnyOrder([*_marking(scene)])
    return [UNDISTURBED, Clock.of(scene).start, player_body(scene), shared, level, teams]


@dataclass(frozen=True, eq=False)
class Question:
    scenario: Scenario = field(compare=False)
    parts: object  # of the scenario, that the answer depends on
    teams: list[list[Marker]]
    marking: set[str]  # objects that block nothing
    cell_size: float

    @property
    def level(self) -> AnimatedLevel:
        return self.scenario.level.without(self.marking)

    def answer(self, *, draft: bool = False) -> Work[LayoutMap]:
        navigator, scenario = (
            _navigator.only(None, Navigator),
            replace(self.scenario, level=self.level),
        )
        return layout_map(navigator, scenario, self.teams, self.cell_size, draft=draft)


def read_question(context: Context, scene: Scene, *, in_bursts: bool = False) -> Work[Question]:
    samples, start = Samples(context, in_bursts=in_bursts), Clock.of(scene).frames_at([0.0])
    tracks = [
        {obj.name: samples.track(feet_and_height, obj, start) for obj in team}
        for team in teams_of(scene)
    ]
    marking = {obj.name for obj in _marking(scene)}
    cell_size = metres(settings(scene), "cell_size", scene)
    yield from samples.record()
    scenario = yield from read_with_movers(context, {}, in_bursts=in_bursts)
    teams = [[Marker(name, track.values[0][0]) for name, track in team.items()] for team in tracks]
    parts = scenario.level.fixed, scenario.player, scenario.links
    return Question(scenario, parts, teams, marking, cell_size)
