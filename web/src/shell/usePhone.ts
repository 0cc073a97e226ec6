import { useSyncExternalStore } from "react";

// The style sheets change layout at the same width.
const phone = matchMedia("(width < 44rem)");

function subscribe(notify: () => void): () => void {
  phone.addEventListener("change", notify);
  return () => phone.removeEventListener("change", notify);
}

export function usePhone(): boolean {
  return useSyncExternalStore(subscribe, () => phone.matches);
}
