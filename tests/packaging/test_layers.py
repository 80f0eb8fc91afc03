import ast
import graphlib
import sys

from checkout import ROOT

# From the bottom up. A module imports from its own folder and from earlier rows only.
LAYERS = [
    "core.errors core.work",
    "core.numerics",
    "core.world",
    "core.areas core.missiles",
    "core.ball core.gaits",
    "core.movement",
    "core.perception core.blockout core.missions",
    "core.navigation",
    "core.simulation",
    "core.stealth",
    "core.checks",
    "core.plans core.sectors",
    "core.engines core.layout",
    "core.export core.review",
    "core.probes core.queries",
    "core.__init__",
    "blender_addon.__init__ blender_addon.context",
    "blender_addon.scene",
    "blender_addon.animation",
    "blender_addon.reading",
    "blender_addon.baking",
    "blender_addon.live blender_addon.migrations",
    "blender_addon.ui blender_addon.viewport",
    "blender_addon.feature blender_addon.maps",
    "blender_addon.checks blender_addon.blockout blender_addon.layout"
    " blender_addon.actors blender_addon.demo blender_addon.engines blender_addon.floors"
    " blender_addon.missions blender_addon.review"
    " blender_addon.missiles blender_addon.probes blender_addon.sight blender_addon.stealth",
    "blender_addon.playtest",
    "blender_addon.features",
    "blender_addon.shell",
    "blender_addon.registration",
]
HEIGHT = {name: height for height, row in enumerate(LAYERS) for name in row.split()}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for folder in ("core", "blender_addon")
    for path in (ROOT / folder).rglob("*.py")
}


def imports_of(path):
    """Absolute names, with the package's own as `core.…` and `blender_addon.…`."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, alias.name] for alias in node.names)


def test_core_imports_only_numpy_and_the_standard_library():
    roots = {name[0] for path in (ROOT / "core").rglob("*.py") for name in imports_of(path)}

    assert roots - sys.stdlib_module_names == {"core", "numpy"}


def modules_used_by(module):
    for name in imports_of(MODULES[module]):
        candidates = (name, [*name, "__init__"], name[:-1], [*name[:-1], "__init__"])
        if found := [dotted for dotted in map(".".join, candidates) if dotted in MODULES]:
            yield found[0]


def folder_of(module):
    return ".".join(module.split(".")[:2])


def test_imports_go_down_the_layers_only():
    upward = [
        (module, used)
        for module in MODULES
        for used in modules_used_by(module)
        if folder_of(used) != folder_of(module)
        and HEIGHT[folder_of(used)] >= HEIGHT[folder_of(module)]
    ]

    assert upward == []
    assert set(map(folder_of, MODULES)) == set(HEIGHT)


def test_no_module_imports_itself_in_a_cycle():
    graph = {module: set(modules_used_by(module)) for module in MODULES}

    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)
