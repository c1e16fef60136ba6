// Web storage belongs to one origin, port included. A cookie would go to every port of the host.

const [TOKEN, MANIFEST] = ["ahc.token", "ahc.manifest"];

export function storedToken(): string | null {
  return sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);
}

/** A token that expires serves every tab. One that does not is forgotten with this tab. */
export function storeToken(token: string, { expires }: { readonly expires: boolean }): void {
  sessionStorage.removeItem(TOKEN);
  (expires ? localStorage : sessionStorage).setItem(TOKEN, token);
}

export function forgetToken(): void {
  if (localStorage.getItem(TOKEN) === storedToken()) localStorage.removeItem(TOKEN);
  sessionStorage.removeItem(TOKEN);
}

/** Which of a server's several manifests this tab shows. */
export function chosenManifest(): string | undefined {
  return sessionStorage.getItem(MANIFEST) ?? undefined;
}

export function chooseManifest(name: string | undefined): void {
  if (name === undefined) sessionStorage.removeItem(MANIFEST);
  else sessionStorage.setItem(MANIFEST, name);
}
