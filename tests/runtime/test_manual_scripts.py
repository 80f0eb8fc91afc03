"""The manual's GDScript runs in Godot. So does the first release's, on today's exports."""

import shutil
import textwrap

import bpy
from checkout import ROOT
from support.engines_scene import add_volley, build_encounter, export
from support.godot_addon import ADDON, godot, needs_godot
from support.manual_examples import examples

pytestmark = needs_godot

EXAMPLES = examples("gdscript")


def play(folder, scripts):
    """Gives each script to a Node3D, and returns the lines that they print in three seconds."""
    shutil.copy(ROOT / "scripts" / "godot" / "encounter.gd", folder)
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

    printed = play(tmp_path, EXAMPLES["first-job-volley.md"] + EXAMPLES["job-volley.md"])

    assert [sum(line.endswith(word) for line in printed) for word in (" hit", " ended")] == [3, 3]


def test_the_loaders_lines_find_all_that_they_name(scene, tmp_path):
    build_encounter()
    export(tmp_path)
    pages = EXAMPLES["first-engines.md"] + EXAMPLES["engines.md"]
    bodies = [f'{lines}print("done")\n' for lines in pages if "Encounter.from_file" in lines]
    head = "extends Node3D\nfunc _ready():\n\tvar player := self\n"

    printed = play(tmp_path, [head + textwrap.indent(body, "\t") for body in bodies])

    assert printed.count("done") == 2


def test_the_spiral_nodes_lines_hit_the_player(tmp_path):
    shutil.copytree(ADDON, tmp_path / "addons" / ADDON.name)
    (lines,) = (each for each in EXAMPLES["engines.md"] if "$Spiral" in each)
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
