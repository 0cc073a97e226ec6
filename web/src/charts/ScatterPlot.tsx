import { type ReactNode, useMemo } from "react";

import { useTheme } from "../shell/theme";
import { usePhone } from "../shell/usePhone";
import { counted } from "../text/units";
import { Chart } from "./Chart";
import { type Scatter, scatterOption } from "./scatter";
import { PALETTES } from "./style";

interface Props<Point extends { x: number; y: number }> {
  scatter: Scatter<Point>;
  onPick: (point: Point) => void;
}

export function ScatterPlot<Point extends { x: number; y: number }>({
  scatter,
  onPick,
}: Props<Point>): ReactNode {
  const theme = useTheme();
  const phone = usePhone();
  const { option, pointAt } = useMemo(
    () => scatterOption(scatter, PALETTES[theme], phone),
    [scatter, theme, phone],
  );
  const { x, y, points, fronts, label } = scatter;
  return (
    <Chart
      option={option}
      description={
        `Plot of ${y.name} against ${x.name}, ${counted(points.length, "point")}. ` +
        `Pareto front: ${fronts.flat().map(label).join("; ") || "none"}.`
      }
      onPick={(place) => {
        const point = pointAt(place);
        if (point) onPick(point);
      }}
    />
  );
}
