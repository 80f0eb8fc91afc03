"""The manual's GDScript runs in Godot. So does the earlier releases', on today's exports."""

import shutil
import textwrap

import bpy
from checkout import ROOT
from support.engines_scene import add_volley, build_encounter, export
from support.godot_addon import ADDON, godot, needs_godot
from support.manual_examples import RELEASES, examples

pytestmark = needs_godot

EXAMPLES = examples("gdscript")
UPGRADE = "Encounter.from_file", "EncounterKitRecording.from_file"


def loader_examples(older_page, page):
    """The older ones with a user's own copy of encounter.gd, then upgraded, and today's."""
    older = [each for release in RELEASES for each in EXAMPLES[f"{release}-{older_page}"]]
    upgraded = [each.replace(*UPGRADE) for each in older]
    return [each for each in (*older, *upgraded, *EXAMPLES[page]) if ".from_file" in each]


def play(folder, scripts):
    """Gives each script to a Node3D, and returns the lines that they print in three seconds."""
    shutil.copytree(ADDON, folder / "addons" / ADDON.name)
    shutil.copy(ROOT / "tests" / "fixtures" / "loader_format_2.txt", folder / "encounter.gd")
    head, nodes = "[gd_scene format=3]\n", '[node name="Main" type="Node3D"]\n'
    for number, script in enumerate(scripts):
        (folder / f"example_{number}.gd").write_text(script)
        head += f'[ext_resource type="Script" path="res://example_{number}.gd" id="{number}"]\n'
        nodes += f'[node name="Example{number}" type="Node3D" parent="."]\n'
        nodes += f'script = ExtResource("{number}")\n'
    (folder / "main.tscn").write_text(head + nodes)
    (folder / "project.godot").write_text("config_version=5\n")
    godot(folder, "--import")
    return godot(folder, "main.tscn", "--fixed-fps", "60", "--quit-after", "180").splitlines()


def test_the_volleys_script_hears_of_every_missile(scene, tmp_path):
    add_volley(count=3)
    bpy.ops.encounter.export(filepath=str(tmp_path / "volley.json"), engine="GODOT", use_glb=True)

    printed = play(tmp_path, loader_examples("job-volley.md", "job-shot.md"))

    assert [sum(line.endswith(word) for line in printed) for word in (" hit", " ended")] == [6, 9]


def test_the_loaders_lines_find_all_that_they_name(scene, tmp_path):
    build_encounter()
    export(tmp_path)
    bodies = [f'{lines}print("done")\n' for lines in loader_examples("engines.md", "engine.md")]
    head = "extends Node3D\nfunc _ready():\n\tvar player := self\n"

    printed = play(tmp_path, [head + textwrap.indent(body, "\t") for body in bodies])

    assert printed.count("done") == 5


def test_the_spiral_nodes_lines_hit_the_player(tmp_path):
    (lines,) = (each for each in EXAMPLES["engine.md"] if "$Spiral" in each)
    head = """extends Node3D
func _ready():
	var nodes := {"Spiral": EncounterKitSpiral, "Launcher": Node3D, "Player": Node3D}
	for title in nodes:
		var node = nodes[title].new()
		node.name = title
		add_child(node)
	$Player.position.x = 10
"""

    printed = play(tmp_path, [head + textwrap.indent(lines, "\t")])

    assert sum(line.startswith("Player:") for line in printed) == 1
