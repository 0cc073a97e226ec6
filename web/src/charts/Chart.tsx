import type { EChartsCoreOption, EChartsType } from "echarts/core";
import { type ReactNode, useEffect, useRef, useState } from "react";

import { Notice } from "../components/layout";
import type { DataPlace } from "./style";

interface Props {
  option: EChartsCoreOption;
  /** What it shows, for those who cannot see it. The figures themselves are in a table nearby. */
  description: string;
  short?: boolean;
  onPick?: (place: DataPlace) => void;
}

export function Chart({ option, description, short, onPick }: Props): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const [chart, setChart] = useState<EChartsType | "failed">();
  const live = chart === "failed" ? undefined : chart;

  useEffect(() => {
    let made: EChartsType | undefined;
    let wanted = true;
    const observer = new ResizeObserver(([entry]) => {
      if (made && entry && Math.abs(entry.contentRect.width - made.getWidth()) >= 1) made.resize();
    });
    import("./library").then(
      ({ init }) => {
        if (!wanted || !element.current) return;
        made = init(element.current);
        observer.observe(element.current);
        setChart(made);
      },
      () => setChart("failed"),
    );
    return () => {
      wanted = false;
      observer.disconnect();
      made?.dispose();
    };
  }, []);

  useEffect(() => {
    if (!live) return;
    const box = live.getDom();
    const draw = (): void => {
      live.setOption(option, { notMerge: true });
      box.ariaBusy = "false";
    };
    const { top, bottom } = box.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight) {
      draw();
      return;
    }
    // One that is out of sight must not hold up the paint, or the next keystroke.
    box.ariaBusy = "true";
    const timer = setTimeout(draw);
    return () => clearTimeout(timer);
  }, [live, option]);

  useEffect(() => {
    if (!live || !onPick) return;
    live.on("click", ({ seriesIndex = 0, dataIndex }) => onPick({ seriesIndex, dataIndex }));
    return () => {
      if (!live.isDisposed()) live.off("click");
    };
  }, [live, onPick]);

  if (chart === "failed")
    return <Notice tone="bad">The chart did not load. Reload the page.</Notice>;
  return (
    <div
      className={short ? "chart short" : "chart"}
      ref={element}
      role="img"
      aria-label={description}
    />
  );
}
