"""A dashboard's frame: its variables, annotations and layout."""

from collections.abc import Sequence

from grafana_foundation_sdk.builders import dashboard as builders
from grafana_foundation_sdk.models import dashboard as models

from .panels import Panel
from .queries import SOURCE, Sql, tidy

_TAG = "mpcbench"
_EVERYTHING = models.VariableOption(text=["All"], value=["$__all"])


def choice(name: str, label: str, sql: str) -> builders.QueryVariable:
    """One option of many, by default the first.

    `__value` must never be users' text: Grafana's `sqlstring` alters double quotes, and macros
    are expanded inside strings. Give an id or a digest, and show the text as `__text`.
    """
    variable = builders.QueryVariable(name).label(label).datasource(SOURCE).query(tidy(sql))
    return variable.refresh(models.VariableRefresh.ON_DASHBOARD_LOAD).allow_custom_value(False)


def choices(name: str, label: str, sql: str) -> builders.QueryVariable:
    """Any number of options, by default all."""
    return choice(name, label, sql).multi(True).include_all(True).current(_EVERYTHING)


def annotation(name: str, colour: str, sql: str) -> builders.AnnotationQuery:
    marks = builders.AnnotationQuery().name(name).icon_color(colour)
    return marks.datasource(SOURCE).target(Sql(sql)).enable(True)


def page(
    uid: str,
    title: str,
    description: str,
    rows: dict[str, list[Panel]],
    *,
    variables: Sequence[builders.QueryVariable] = (),
    annotations: Sequence[builders.AnnotationQuery] = (),
    period: str | None = None,
    refresh: str = "",
) -> models.Dashboard:
    """Without a `period`, nothing on it depends on time."""
    others = builders.DashboardLink("Dashboards").type(models.DashboardLinkType.DASHBOARDS)
    dashboard = (
        builders.Dashboard(title)
        .uid(f"{_TAG}-{uid}")
        .description(description)
        .tags([_TAG])
        .link(others.tags([_TAG]))
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .time(f"now-{period or '1d'}", "now")
        .timepicker(builders.TimePicker().hidden(period is None))
        .refresh(refresh)
        .variables(list(variables))
        .annotations(list(annotations))
    )
    for heading, panels in rows.items():
        dashboard.with_row(builders.Row(heading))
        for panel in panels:
            dashboard.with_panel(panel)
    built = dashboard.build()
    for number, placed in enumerate(built.panels or [], start=1):
        placed.id_val = number
    # The SDK gives every variable these keys of an interval's, which Grafana's schema rejects.
    for variable in built.templating.list_val or []:
        variable.auto = variable.auto_count = variable.auto_min = None
    # It also hides links in a menu, with no way to ask for the usual place.
    for link in built.links or []:
        link.placement = None  # type: ignore[assignment]
    return built
