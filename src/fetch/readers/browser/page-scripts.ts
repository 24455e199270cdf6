// Scripts that run in the browser. Those that return a value run in an isolated world, out of reach of page scripts.

/** Disables WebRTC, in addition to the launch flags, and cancels navigation to schemes that start another application. */
export const INIT_SCRIPT = `delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;
window.navigation?.addEventListener('navigate', (event) => {
  if (!/^(https?|about|blob|data):/.test(event.destination.url)) event.preventDefault();
});`;

/** Returns a node's rendered children: its slotted nodes, its shadow tree, or the body of a same-origin frame. */
const GET_RENDERED_CHILDREN = `(node) => {
  const slottedNodes = node.localName === 'slot' ? node.assignedNodes() : [];
  return slottedNodes.length ? slottedNodes : (node.shadowRoot ?? node.contentDocument?.body ?? node).childNodes;
}`;

export interface RenderProgress {
  /** The length of the text outside navigation, headers and footers. */
  charCount: number;
  /** The page shows a loading indicator. */
  isLoading: boolean;
}

/** Evaluates to a `RenderProgress`, or to null while the document is being parsed. */
export const RENDER_PROGRESS_SCRIPT = `(() => {
  if (document.readyState === 'loading') return null;
  const getRenderedChildren = ${GET_RENDERED_CHILDREN};
  let [charCount, isLoading] = [0, false];
  for (const stack = [document.documentElement]; stack.length; ) {
    const node = stack.pop();
    if (node?.nodeType === Node.TEXT_NODE) {
      const text = node.data.trim();
      charCount += text.length;
      isLoading ||= /^(loading|please wait)\\b.{0,30}$/i.test(text) && node.parentElement?.checkVisibility() === true;
    } else if (node?.nodeType === Node.ELEMENT_NODE && !/^(head|script|style|noscript|nav|header|footer)$/.test(node.localName)) {
      isLoading ||= node.ariaBusy === 'true';
      for (const child of getRenderedChildren(node)) stack.push(child);
    }
  }
  return { charCount, isLoading };
})()`;

export interface DomSnapshot {
  url: string;
  /** Null if it exceeds `maxChars`. */
  html: string | null;
}

/** The script evaluates to a `DomSnapshot` of the rendered page, with shadow trees and frames inlined. */
export const buildSnapshotScript = (maxChars: number): string => `(() => {
  const getRenderedChildren = ${GET_RENDERED_CHILDREN};
  const inertDocument = document.implementation.createHTMLDocument();
  const root = inertDocument.createElement('div');
  for (const stack = [[document.documentElement, root]]; stack.length; ) {
    const [node, parent] = stack.pop();
    if (!node || /^(noscript|style)$/.test(node.localName)) continue;
    const isFrame = node.contentDocument?.body || node.localName === 'frameset';
    const clone = parent.appendChild(isFrame ? inertDocument.createElement('div') : inertDocument.importNode(node));
    if (node.localName === 'a' && node.ownerDocument !== document && node.href) clone.href = node.href;
    for (const child of [...getRenderedChildren(node)].reverse()) stack.push([child, clone]);
  }
  const html = root.innerHTML;
  return { url: location.href, html: html.length > ${maxChars} ? null : '<!doctype html>' + html };
})()`;
