// The login, and whose the rest of the browser's storage is.

const slot = "qis:credential";
const ownerSlot = "qis:owner";
/** Differs after each sign-out. A tab keeps the value that it last saw, and so learns of one that came while it was closed or asleep. */
const signOutSlot = "qis:signed-out";

/** The credential that this page has been read with. */
let inUse: string | null = null;

/** The key or token that the user signed in with. */
export function credential(): string | null {
  return sessionStorage.getItem(slot) ?? localStorage.getItem(slot);
}

export function authorization(secret = credential()): Record<string, string> {
  return secret === null ? {} : { Authorization: `Bearer ${secret}` };
}

export function staysSignedIn(): boolean {
  return sessionStorage.getItem(slot) === null && localStorage.getItem(slot) !== null;
}

/** Gives a storage to a user, less whatever another has left in it. */
function claim(storage: Storage, user: string): void {
  if (storage.getItem(ownerSlot) === user) return;
  for (const key of Object.keys(storage)) {
    if (key !== slot && key !== signOutSlot) storage.removeItem(key);
  }
  storage.setItem(ownerSlot, user);
}

/** Call it once qis has said who the user is, before any of their work is read from storage. */
export function claimStorage(user: string): void {
  claim(sessionStorage, user);
  if (sessionStorage.getItem(slot) === null) claim(localStorage, user);
}

export function keepCredential(secret: string, user: string, pastThisTab: boolean): void {
  for (const storage of [localStorage, sessionStorage]) {
    storage.removeItem(slot);
    claim(storage, user);
  }
  (pastThisTab ? localStorage : sessionStorage).setItem(slot, secret);
}

/** Goes on with the same login under its new secret. */
export function renewCredential(secret: string): void {
  (staysSignedIn() ? localStorage : sessionStorage).setItem(slot, secret);
  inUse = secret;
}

/** Ends the login in every tab, with all that was stored under it. */
export function signOut(): void {
  localStorage.clear();
  localStorage.setItem(signOutSlot, String(Math.random()));
  leave();
}

export function hasSignedOut(): boolean {
  return sessionStorage.getItem(signOutSlot) !== localStorage.getItem(signOutSlot);
}

/** A fresh page holds nothing that was read under the login. */
function leave(): void {
  sessionStorage.clear();
  document.body.hidden = true;
  location.replace("/console");
}

/** Leaves the page when its login ends or gives way to another, in whichever tab. Call it before the credential is read. */
export function followLogin(): void {
  if (hasSignedOut()) sessionStorage.clear();
  const seen = localStorage.getItem(signOutSlot);
  if (seen !== null) sessionStorage.setItem(signOutSlot, seen);
  inUse = credential();
  const check = () => {
    if (localStorage.getItem(signOutSlot) !== seen) leave();
    else if (credential() !== inUse) location.reload();
  };
  addEventListener("storage", check);
  // Back can bring a whole page out of the browser's cache.
  addEventListener("pageshow", check);
}
