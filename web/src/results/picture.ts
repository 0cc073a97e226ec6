import type { Picture } from "../charts/pictures";
import { describeLevel } from "../text/words";
import { type Result, testbedOf } from "./operations";

/** What a picture of one result must say once it has left the page. */
export function aboutResult(result: Result, ...lines: string[]): Omit<Picture, "option"> {
  const { spec, implementation, retraction, testbed_description, compiler, message_bytes } = result;
  const disturbed = result.conditions?.disturbances.length ? ["The run was disturbed."] : [];
  return {
    caption: [
      ...(retraction ? [`Retracted: ${retraction.reason}`] : []),
      ...lines,
      `${spec} (${implementation}) on ${testbedOf(result)}: ${testbed_description}`,
      `${describeLevel(result)}. ${message_bytes}-byte messages. Compiler: ${compiler}`,
      ...disturbed,
      ...result.warnings.map(({ text }) => text),
    ],
    ids: [result.id],
    link: `${location.origin}/results/${result.id}`,
  };
}
