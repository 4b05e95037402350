// The entry point of every page but the playground.

import { startLiveExamples } from "./live-examples.ts";
import { addSearchListeners } from "./search.ts";

addSearchListeners();
startLiveExamples();

// The contents are a sidebar on a wide screen, and fold away on a narrow one.
const contents = document.querySelector<HTMLDetailsElement>("#contents");
if (contents) {
  const isWide = matchMedia("(min-width: 900px)");
  (isWide.onchange = () => void (contents.open = isWide.matches))();
  const current = contents.querySelector<HTMLElement>("[aria-current]");
  contents.scrollTop = (current?.offsetTop ?? 0) - contents.clientHeight / 3;
}
