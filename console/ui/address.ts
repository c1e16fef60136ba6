import { useLocation } from "preact-iso";

type Fields = Readonly<Record<string, string | undefined>>;

/** Empty fields are left out. */
export function withQuery(path: string, fields: Fields): string {
  const query = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value) as string[][]));
  return query ? `${path}?${query}` : path;
}

export function sessionAddress(id: string, query: Fields = {}): string {
  return withQuery(`/sessions/${encodeURIComponent(id)}`, query);
}

/** State that is kept in the address, so that it survives a reload and can be shared. */
export function useAddressQuery(): [Fields, (changes: Fields) => void] {
  const { path, query, route } = useLocation();
  return [query, (changes) => route(withQuery(path, { ...query, ...changes }), true)];
}

/** The content security policy admits a `<style>` only with this. */
export function styleNonce(): string {
  return document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.nonce ?? "";
}
