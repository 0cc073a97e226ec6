import { useSyncExternalStore } from "react";

export type Theme = "light" | "dark";

const STORAGE_KEY = "mpcbench-theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();
const root = document.documentElement;

function currentTheme(): Theme {
  const chosen = root.dataset.theme;
  if (chosen === "light" || chosen === "dark") return chosen;
  return system.matches ? "dark" : "light";
}

function subscribe(notify: () => void): () => void {
  const sources = [system, changes];
  for (const source of sources) source.addEventListener("change", notify);
  return () => {
    for (const source of sources) source.removeEventListener("change", notify);
  };
}

export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, currentTheme);
}

export function chooseTheme(theme: Theme): void {
  root.dataset.theme = theme;
  changes.dispatchEvent(new Event("change"));
  localStorage.setItem(STORAGE_KEY, theme);
}

export function restoreTheme(): void {
  try {
    const saved = localStorage.getItem(STORAGE_KEY);
    if (saved) root.dataset.theme = saved;
  } catch {
    // A browser that blocks storage follows the system's theme.
  }
}
