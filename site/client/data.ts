// Loads the site's data. It comes as scripts, because a page on file:// may not fetch.

import type { SiteData } from "../shared.ts";

const ROOT = new URL(document.documentElement.dataset.root ?? "", location.href);
const requests = new Map<string, Promise<unknown>>();

export function resolveUrl(path: string): string {
  return new URL(path, ROOT).href;
}

export function loadData<Name extends keyof SiteData>(name: Name): Promise<SiteData[Name]> {
  const request = requests.get(name) ?? runDataScript(name);
  requests.set(name, request);
  return request as Promise<SiteData[Name]>;
}

/** Each script stores its value on its own element. */
function runDataScript(name: string): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers();
  const script: HTMLScriptElement & { data?: unknown } = document.createElement("script");
  script.src = resolveUrl(`data/${name}.js`);
  script.onload = () => resolve(script.data);
  script.onerror = () => {
    requests.delete(name);
    reject(new Error(`Cannot load ${script.src}`));
  };
  document.head.append(script);
  return promise.finally(() => script.remove());
}
