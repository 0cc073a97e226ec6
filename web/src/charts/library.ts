/** The parts of ECharts that are used. It is large, so it is only ever imported on demand. */

import { BarChart, LineChart, ScatterChart } from "echarts/charts";
import { GridComponent, LegendPlainComponent, TooltipComponent } from "echarts/components";
import { init, use as register } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { CanvasRenderer } from "echarts/renderers";

register([BarChart, LineChart, ScatterChart]);
register([GridComponent, LegendPlainComponent, TooltipComponent, LabelLayout, CanvasRenderer]);

export { init };
