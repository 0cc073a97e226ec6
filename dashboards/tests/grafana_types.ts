// What the tests check the JSON against. Grafana's own Dashboard type leaves open a panel's options
// and its custom field settings, which each plug-in declares apart.
import type * as common from "@grafana/schema";
import type * as barchart from "@grafana/schema/dist/esm/raw/composable/barchart/panelcfg/x/BarChartPanelCfg_types.gen";
import type * as stat from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as table from "@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen";
import type * as timeseries from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";
import type * as xychart from "@grafana/schema/dist/esm/raw/composable/xychart/panelcfg/x/XYChartPanelCfg_types.gen";

// A plug-in fills in the options that are left out.
interface Plugin<Options, Custom> {
  options: Partial<Options>;
  custom: Partial<Custom>;
}

interface SqlQuery extends common.DataQuery {
  editorMode: "code";
  format: "table";
  rawQuery: true;
  rawSql: string;
}

interface Dashboard extends Omit<common.Dashboard, "annotations"> {
  annotations: { list: common.AnnotationQuery<SqlQuery>[] };
}

export interface Checked {
  dashboard?: Dashboard;
  barchart?: Plugin<barchart.Options, barchart.FieldConfig>;
  stat?: Plugin<stat.Options, Record<string, never>>;
  table?: Plugin<table.Options, common.TableFieldOptions>;
  timeseries?: Plugin<timeseries.Options, common.GraphFieldConfig>;
  xychart?: Plugin<xychart.Options, xychart.FieldConfig>;
}
