// The one queue of actions from all components. It is sent whole until Python has handled each.

const tab = crypto.getRandomValues(new Uint32Array(3)).join("-");
let count = 0;
let actions = [];
let link = null;

export function send(type, details = {}) {
  actions.push({ id: `${tab}-${count++}`, type, details });
  flush();
}

// The actions that a screen drawn up to the action `handled` does not show yet.
export function after(handled) {
  return actions.slice(actions.findLastIndex((action) => action.id === handled) + 1);
}

export function connect({ session, project, handled }, setStateValue) {
  const renewed = link && link.session !== session;
  if (renewed) actions = link.project === project ? after(link.handled) : [];
  link = { session, project, handled, setStateValue };
  if (renewed) flush();
}

function flush() {
  const waiting = link ? after(link.handled) : [];
  if (waiting.length) link.setStateValue("outbox", { session: link.session, actions: waiting, at: Date.now() });
}

// A delivery can be dropped while the screen changes, or the connection is down.
setInterval(flush, 3000);

window.addEventListener("beforeunload", (event) => {
  if (link && after(link.handled).length) event.preventDefault();
});
