/** A chart as a file for a paper: on white, at a fixed size, with its caption in the picture. */

import { TitleComponent } from "echarts/components";
import { type EChartsCoreOption, use as register } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";

import { init } from "./library";

register([TitleComponent, SVGRenderer]);

const [WIDTH, HEIGHT, MARGIN, LINE_HEIGHT] = [900, 560, 16, 16];

export type PictureFormat = "svg" | "png";

export async function picture(
  option: EChartsCoreOption,
  caption: readonly string[],
  format: PictureFormat,
): Promise<Blob> {
  const captionHeight = LINE_HEIGHT * (caption.length + 1);
  const captioned = {
    ...option,
    tooltip: undefined,
    legend: { ...(option.legend as object), top: MARGIN, left: MARGIN },
    grid: { ...(option.grid as object), left: MARGIN, top: 64, bottom: captionHeight + MARGIN },
    title: {
      text: caption.join("\n"),
      left: MARGIN,
      bottom: MARGIN / 2,
      textStyle: { fontSize: 11, fontWeight: 400, lineHeight: LINE_HEIGHT },
    },
  };
  const size = { width: WIDTH, height: HEIGHT + captionHeight };
  const canvas = document.createElement("canvas");
  const chart =
    format === "svg"
      ? init(null, null, { ...size, renderer: "svg", ssr: true })
      : init(canvas, null, { ...size, devicePixelRatio: 3 });
  try {
    chart.setOption(captioned);
    if (format === "svg") return new Blob([chart.renderToSVGString()], { type: "image/svg+xml" });
    return await new Promise((resolve, reject) =>
      canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("No picture was made.")))),
    );
  } finally {
    chart.dispose();
  }
}
