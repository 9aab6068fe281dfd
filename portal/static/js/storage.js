// What the browser remembers for the person who is signed in. None of it reaches whoever uses the browser next.
const PREFIX = "xvad:";
const OWNER = "xvad-user";
const user = document.body.dataset.user;

/** A page that Back brought out of the cache, or that was left open, may belong to someone who has since gone. */
const isOwners = () => Boolean(user) && localStorage.getItem(OWNER) === user;

function jsonStore(storage) {
  return {
    get(name) {
      return isOwners() ? JSON.parse(storage.getItem(PREFIX + name)) : null;
    },
    /** Setting null removes the entry. */
    set(name, value) {
      if (!isOwners()) return;
      if (value === null) storage.removeItem(PREFIX + name);
      else storage.setItem(PREFIX + name, JSON.stringify(value));
    },
    take(name) {
      const value = this.get(name);
      this.set(name, null);
      return value;
    },
  };
}

export const tabStore = jsonStore(sessionStorage);
export const browserStore = jsonStore(localStorage);

/** One of "navigate", "reload" and "back_forward". */
export const arrivedBy = performance.getEntriesByType("navigation")[0]?.type;

function handOver(owner) {
  if (localStorage.getItem(OWNER) !== owner) {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(PREFIX)) localStorage.removeItem(key);
    }
    localStorage.setItem(OWNER, owner);
  }
  if (sessionStorage.getItem(OWNER) !== owner) {
    sessionStorage.clear();
    sessionStorage.setItem(OWNER, owner);
  }
}

function leaveIfOutdated() {
  if (!user || isOwners()) return;
  document.body.hidden = true;
  location.replace("/");
}

// A session that only expired keeps its drafts, in case the same person signs in again.
const signedOut = !user && sessionStorage.getItem("signing-out");
sessionStorage.removeItem("signing-out");
const isOutdated = arrivedBy === "back_forward" && ![user, null].includes(localStorage.getItem(OWNER));
if (signedOut) handOver("");
else if (user && !isOutdated) handOver(user);

document.addEventListener("submit", ({ target }) => {
  if (target.matches("[action$='/logout/']")) sessionStorage.setItem("signing-out", "true");
});
addEventListener("pageshow", leaveIfOutdated);
addEventListener("storage", leaveIfOutdated);
