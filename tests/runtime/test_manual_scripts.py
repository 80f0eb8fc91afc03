"""The manual's GDScript runs in Godot. So does the earlier releases', on today's exports."""

import math
import shutil
import textwrap

import bpy
from checkout import ROOT
from support.engines_scene import add_volley, build_encounter, export
from support.godot_addon import ADDON, godot, needs_godot
from support.godot_game import import_project, new_project
from support.manual_examples import RELEASES, commands, examples

pytestmark = needs_godot

EXAMPLES = examples("gdscript")
UPGRADE = "Encounter.from_file", "EncounterKitRecording.from_file"


def loader_examples(page):
    """An earlier manual's, with a user's own copy of encounter.gd, and then upgraded."""
    older = [each for release in RELEASES for each in EXAMPLES[f"{release}-{page}"]]
    upgraded = [each.replace(*UPGRADE) for each in older]
    return [each for each in (*older, *upgraded) if ".from_file" in each]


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
    (todays,) = (each for each in EXAMPLES["engine.md"] if "volley.glb" in each)

    printed = play(tmp_path, [*loader_examples("job-volley.md"), todays])

    assert [sum(line.endswith(word) for line in printed) for word in (" hit", " ended")] == [6, 9]


def test_the_loaders_lines_find_all_that_they_name(scene, tmp_path):
    build_encounter()
    export(tmp_path)
    bodies = [f'{lines}print("done")\n' for lines in loader_examples("engines.md")]
    head = "extends Node3D\nfunc _ready():\n\tvar player := self\n"

    printed = play(tmp_path, [head + textwrap.indent(body, "\t") for body in bodies])

    assert printed.count("done") == 4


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


def test_the_jobs_guard_script_outlasts_a_send_and_the_bot_wins(scene, tmp_path):
    ops, project = bpy.ops.encounter, new_project(tmp_path)
    ops.add_room(corner=(0, 0, 0), size=(8, 8))
    ops.add_room(corner=(8, 0, 0), size=(8, 8))
    ops.add_opening(location=(8, 4, 0), kind="DOORWAY", use_door=True)
    scene.cursor.location = 2, 2, 0
    for add in (ops.add_player, ops.add_guard, ops.add_goal):
        add()
    ops.send_to_godot(directory=str(project), name="yard")
    (script,) = (each for each in EXAMPLES["job-godot.md"] if "state_changed" in each)
    (project / "hurry.gd").write_text(script)
    head, _, rest = (project / "yard.tscn").read_text("utf-8").partition("\n")
    resource = '[ext_resource type="Script" path="res://hurry.gd" id="hurry"]'
    node = '[node name="Hurry" type="Node" parent="Actors/Guard"]\nscript = ExtResource("hurry")'
    (project / "yard.tscn").write_text("\n".join([head, resource, rest, node, ""]), "utf-8")
    import_project(project)
    (bot,) = commands("engine.md")

    unseen = godot(project, *bot)
    sector = bpy.data.objects["Guard"].encounter.sector
    sector.angle, sector.radius, sector.notice_time, sector.use_occlusion = math.tau, 30, 0, False
    ops.send_to_godot()
    import_project(project)
    seen = godot(project, "yard.tscn", "--fixed-fps", "60", "--quit-after", "30")

    assert "Won in" in unseen and "hurries" not in unseen
    assert seen.count("Guard hurries from now on") == 1
