"""The Blockout page, and the panels of the active piece."""

from typing import Any

from bpy.types import Object

from ...core.blockout.flights import Flight
from ...core.blockout.rooms import Room
from ..context import Context
from ..scene.objects import selected
from ..scene.roles import role_of
from ..scene.settings import settings
from ..ui.pages import BLOCKOUT
from ..ui.panels import LEADING, EncounterPanel, Layout, RolePanel, fields, paragraph, readout
from ..viewport.clipping import CLIPPED_SHADINGS
from .building import building_of
from .outlines import flight_label
from .pieces import EDITED, Piece
from .settings import COVER_KINDS, OPENING_KINDS


class ENCOUNTER_PT_blockout(EncounterPanel):
    bl_label = "Blockout"
    bl_order = LEADING
    pages = (BLOCKOUT,)
    manual = "blockout"

    def fill(self, context: Context, layout: Layout) -> None:
        stored, has_pieces = settings(context.scene), bool(building_of(context.scene).pieces)
        tools = layout.column(align=True)
        tools.scale_y = 1.15
        tools.operator("encounter.draw_room", icon="GREASEPENCIL")
        grid = tools.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.operator("encounter.draw_opening", text="Door").use_door = True
        for kind, label, _ in OPENING_KINDS:
            grid.operator("encounter.draw_opening", text=label).kind = kind
        row = tools.row(align=True)
        for label, icon in (("Stairs", "IPO_CONSTANT"), ("Ramp", "IPO_LINEAR")):
            row.operator("encounter.draw_stairs", text=label, icon=icon).use_ramp = label == "Ramp"
        row = tools.row(align=True)
        for kind, label, _ in COVER_KINDS:
            row.operator("encounter.draw_cover", text=f"{label} Cover").kind = kind
        if not has_pieces:
            paragraph(layout, "Click Draw Room, and drag in the viewport", "FORWARD")
        row = layout.row(align=True)
        row.use_property_split, row.scale_y = False, 1.25
        row.prop(stored, "storey")
        row.prop(stored, "use_cutaway", text="", icon="MOD_BOOLEAN")
        space: Any = context.space_data
        if stored.use_cutaway and space.shading.type not in CLIPPED_SHADINGS:
            paragraph(layout.box(), "The cutaway needs Solid or Wireframe shading", "ERROR")


class ENCOUNTER_PT_drawing(EncounterPanel):
    bl_label = "Drawing Settings"
    bl_options = {"DEFAULT_CLOSED"}
    pages = (BLOCKOUT,)
    manual = "blockout#rooms"

    def fill(self, context: Context, layout: Layout) -> None:
        stored = settings(context.scene)
        fields(layout, stored, "drawing_height", "grid_step")
        fields(layout, stored, "storey_height", "wall_thickness")
        layout.operator("encounter.add_room", text="Add Room…", icon="MESH_CUBE")


class _PiecePanel(RolePanel):
    def header_buttons(self, context: Context, layout: Layout) -> None:
        """Convert to Mesh is how a piece loses its role."""

    def show(self, context: Context, layout: Layout, obj: Object, stored: Any) -> None:
        piece = building_of(context.scene).piece_of(obj)
        if piece is not None and piece.is_edited:
            box = layout.box()
            paragraph(box, EDITED, "INFO")
            box.operator("encounter.rebuild_piece", icon="FILE_REFRESH")
        elif piece is not None and piece.problem:
            box = layout.box()
            box.alert = True
            paragraph(box, piece.problem, "ERROR")
        body = layout.column()
        body.active = piece is not None and piece.follows
        self.show_settings(body, stored, piece)
        if sum(role_of(one, "room") is not None for one in selected(context)) > 1:
            layout.operator("encounter.merge_rooms", icon="SELECT_EXTEND")
        layout.operator("encounter.convert_to_mesh", icon="MESH_DATA")

    def show_settings(self, layout: Layout, stored: Any, piece: Piece | None) -> None:
        raise NotImplementedError


class ENCOUNTER_PT_room(_PiecePanel):
    bl_label, role, icon, manual = "Room", "room", "MESH_CUBE", "blockout#rooms"

    def show_settings(self, layout: Layout, stored: Any, piece: Piece | None) -> None:
        layout.prop(stored.id_data, "name")
        if not stored.wings:
            layout.prop(stored, "size")
        elif piece is not None and isinstance(piece.part, Room):
            readout(layout, "Area", f"{piece.part.area:.1f} m²")
        fields(layout, stored, "height", "wall_thickness", "slab_thickness", "lift")
        row = layout.row(align=True)
        row.use_property_split = False
        for name in ("use_floor", "use_walls", "use_ceiling"):
            row.prop(stored, name, toggle=True)
        # So that Shift+D and X take them along.
        button = layout.operator("object.select_grouped", text="Select with Openings")
        button.type, button.extend = "CHILDREN_RECURSIVE", True


class ENCOUNTER_PT_opening(_PiecePanel):
    bl_label, role, icon, manual = "Opening", "opening", "MOD_WIREFRAME", "blockout#openings"

    def show_settings(self, layout: Layout, stored: Any, piece: Piece | None) -> None:
        layout.prop(stored, "kind")
        fields(layout, stored, "width", "height", "sill")
        if stored.kind == "WINDOW":
            layout.prop(stored, "use_glass")


class ENCOUNTER_PT_stairs(_PiecePanel):
    bl_label, role, icon, manual = "Stairs", "stairs", "IPO_CONSTANT", "blockout#stairs-and-cover"

    def show_settings(self, layout: Layout, stored: Any, piece: Piece | None) -> None:
        fields(layout, stored, "run", "rise", "width")
        layout.prop(stored, "use_ramp")
        if piece is not None and isinstance(piece.part, Flight):
            paragraph(layout, flight_label(piece.part))


class ENCOUNTER_PT_cover(_PiecePanel):
    bl_label, role, icon, manual = "Cover", "cover", "CUBE", "blockout#stairs-and-cover"

    def show_settings(self, layout: Layout, stored: Any, piece: Piece | None) -> None:
        layout.prop(stored, "kind")
        layout.prop(stored, "size")


CLASSES = (
    *(ENCOUNTER_PT_blockout, ENCOUNTER_PT_room, ENCOUNTER_PT_opening),
    *(ENCOUNTER_PT_stairs, ENCOUNTER_PT_cover, ENCOUNTER_PT_drawing),
)
