"""Save Review, and its panel."""

from ...core.review.page import review_html
from ...core.work import Work, part
from ..context import Context
from ..ui.pages import LAYOUT_PAGE, MISSION, STEALTH
from ..ui.panels import EncounterPanel, Layout
from ..ui.saving import SaveOperator, file_filter
from .reading import read_review


class ENCOUNTER_OT_save_review(SaveOperator):
    """Save one web page for the team, with the plans, the guards over time and the findings"""

    bl_idname = "encounter.save_review"
    bl_label = "Save Review"
    writes_data = False
    suffix = ".html"

    filter_glob: file_filter(".html")

    def work(self, context: Context) -> Work[str]:
        path = self.destination()
        review = yield from part(read_review(context), 0.0, 0.95)
        page = yield from part(review_html(review), 0.95, 1.0)
        with self.saving(context) as files, files.open(path) as file:
            file.write(page.encode())
        return f"Saved the review to {path.name}. {review.standing.sentence}"


class ENCOUNTER_PT_review(EncounterPanel):
    bl_label = "Review"
    pages = (LAYOUT_PAGE, MISSION, STEALTH)
    manual = "stealth#save-review"

    def fill(self, context: Context, layout: Layout) -> None:
        column = layout.column(align=True)
        column.operator(ENCOUNTER_OT_save_review.bl_idname, text="Save Review…", icon="URL")
        column.operator("encounter.save_plan", text="Save Plan…", icon="FILE_IMAGE")
