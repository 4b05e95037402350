// The script of a preview's frame, which has the elements of an exported page.

import { Page } from "../../web/page.js";

export type FrameWindow = Window & { Page: typeof Page };

Object.assign(window, { Page });
