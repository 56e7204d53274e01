const slot = "qis:credential";

/** The key or token that the user signed in with. */
export function credential(): string | null {
  return sessionStorage.getItem(slot) ?? localStorage.getItem(slot);
}

export function keepCredential(secret: string, pastThisTab: boolean): void {
  localStorage.removeItem(slot);
  sessionStorage.removeItem(slot);
  (pastThisTab ? localStorage : sessionStorage).setItem(slot, secret);
}

/** Drafts go too, so that the next user of the tab does not find them. */
export function forgetCredential(): void {
  localStorage.removeItem(slot);
  sessionStorage.clear();
}

export function authorization(secret = credential()): Record<string, string> {
  return secret === null ? {} : { Authorization: `Bearer ${secret}` };
}
