import type { ReactNode } from "react";

import { Field } from "./controls";

interface Props {
  label: string;
  hint: string;
  error?: string;
  onChange: (file: File | undefined) => void;
}

export function FileField({ onChange, ...field }: Props): ReactNode {
  return (
    <Field {...field}>
      {(attributes) => (
        <input
          {...attributes}
          type="file"
          // Otherwise choosing the same file again, once it has been mended, would change nothing.
          onClick={(event) => {
            event.currentTarget.value = "";
            onChange(undefined);
          }}
          onChange={(event) => onChange(event.target.files?.[0])}
        />
      )}
    </Field>
  );
}
