import type { ReactNode } from "react";

import { formatAge, formatMoment } from "../text/units";

export function Moment({ at }: { at: string }): ReactNode {
  return (
    <time className="unbroken" dateTime={at} title={formatMoment(at)}>
      {formatAge(at)}
    </time>
  );
}
