// Plays each example of the manual or the gallery while it is near the viewport.

import { loadData } from "./data.ts";
import { Preview } from "./preview.ts";
import { loadProject } from "./project.ts";

export function startLiveExamples(): void {
  const sessions = new Map<Element, AbortController>();
  const updateSessions = (entries: IntersectionObserverEntry[]) => {
    for (const { target, isIntersecting } of entries) {
      sessions.get(target)?.abort();
      if (!isIntersecting) continue;
      const session = new AbortController();
      sessions.set(target, session);
      void playExample(target as HTMLElement, session.signal);
    }
  };
  const observer = new IntersectionObserver(updateSessions, { rootMargin: "200px" });
  for (const container of document.querySelectorAll("[data-example]")) observer.observe(container);
}

async function playExample(container: HTMLElement, signal: AbortSignal): Promise<void> {
  const onError = (error: Error) => void (container.dataset.error = error.message);
  delete container.dataset.error;
  try {
    const example = await loadData(`examples/${container.dataset.example}`);
    const project = await loadProject(example);
    if (signal.aborted) return;
    // Scrolling through the manual must not start a voice.
    const startsPaused = example.clips.length > 0 && container.closest(".example") !== null;
    const preview = new Preview(container, project, startsPaused, {
      onLoad: ({ metadata, diagnostics }) => metadata ?? onError(new Error(diagnostics[0].message)),
      onError,
    });
    preview.load(example.source);
    signal.addEventListener("abort", () => preview.destroy());
  } catch (error) {
    onError(error as Error);
  }
}
