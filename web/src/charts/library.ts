/** The parts of ECharts that the first page needs. It is large, so it loads apart. */

import { LineChart, ScatterChart } from "echarts/charts";
import { GridComponent, LegendPlainComponent, TooltipComponent } from "echarts/components";
import { init, use as register } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { CanvasRenderer } from "echarts/renderers";

register([LineChart, ScatterChart]);
register([GridComponent, LegendPlainComponent, TooltipComponent, LabelLayout, CanvasRenderer]);

export { init };
