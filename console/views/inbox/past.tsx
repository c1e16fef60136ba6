import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { api, type QueryOf, type Schemas } from "../../api/client.js";
import { type Query, useQuery, useStream } from "../../api/hooks.js";
import { Input, Select, useAddressQuery } from "../../ui/index.js";

type Filter = QueryOf<"GET /v1/approvals">;

const [PAGE, MOST] = [100, 1000];
const PERIODS = { "Any time": "", "Past hour": "1", "Past day": "24", "Past week": "168" };
const STATUSES = { Answered: "answered", Approved: "approved", Rejected: "rejected", Expired: "expired", All: "all" };

export function usePast(isWanted: boolean): { query: Query<readonly Schemas["Approval"][]>; more?: () => void } {
  const [{ status, tool, rule, role, session, hours }] = useAddressQuery();
  const [limit, setLimit] = useState(PAGE);
  const filter = { status: status as Filter["status"], tool, rule, role, session };
  const query = useQuery(isWanted ? JSON.stringify([filter, hours]) : undefined, async (signal) => {
    const since = hours ? Math.floor(Date.now() / 1000 - Number(hours) * 3600) : undefined;
    return (await api("GET /v1/approvals", { query: { ...filter, since, limit }, signal })).approvals;
  });
  useStream("approval", query.reload);
  const more = (): void => {
    setLimit(limit + PAGE);
    setTimeout(query.reload);
  };
  return { query, more: query.data?.length === limit && limit < MOST ? more : undefined };
}

export function PastFilters(): VNode {
  const [query, change] = useAddressQuery();
  const choice = (label: string, name: string, options: Record<string, string>): VNode => (
    <Select aria-label={label} options={options} value={query[name] ?? ""} onValue={(one) => change({ [name]: one })} />
  );
  const exact = (label: string, name: string): VNode => (
    <Input
      type="search"
      aria-label={label}
      placeholder={label}
      defaultValue={query[name]}
      onValue={(text) => change({ [name]: text.trim() })}
    />
  );
  return (
    <search class="filters">
      {choice("Outcome", "status", STATUSES)}
      {choice("Period", "hours", PERIODS)}
      {exact("Tool", "tool")}
      {exact("Rule", "rule")}
      {exact("Role", "role")}
    </search>
  );
}
