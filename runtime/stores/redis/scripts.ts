import { createHash } from "node:crypto";
import { OWN_FIELD } from "./layout.js";

export interface LuaScript {
  readonly source: string;
  readonly sha: string;
}

/** What stands in a session's `head` once it has gone back in time. */
export const REWOUND = "rewound";

/**
 * Runs `body` only on a primary that is still as safe as is asked. ARGV[1] is the replicas that it must have, and
 * ARGV[2] whether it must keep an append-only file. WAIT covers only a connection's own writes, so the last key is
 * written to make it cover what was read too.
 */
function script(body: string): LuaScript {
  const source = `
local replication, persistence = redis.call('INFO', 'replication'), redis.call('INFO', 'persistence')
local function says(info, text) return string.find(info, text, 1, true) ~= nil end
if not says(replication, 'role:master') then return redis.error_reply('READONLY it is not the primary') end
local needsFile = ARGV[2] ~= ''
if needsFile and not says(persistence, 'aof_enabled:1') then return redis.error_reply('NOAOF it needs appendonly yes') end
local _, online = string.gsub(replication, 'state=online', '')
if online < tonumber(ARGV[1]) then return redis.error_reply('NOREPLICAS a replica is missing') end
local result = (function() ${body} end)()
if online > 0 then redis.call('SET', KEYS[#KEYS], '') end
local isSyncing = needsFile and string.find(persistence, 'aof_pending_bio_fsync:[1-9]')
return {online, isSyncing and 1 or 0, result}`;
  return { source, sha: createHash("sha1").update(source).digest("hex") };
}

export const ENTRIES = script("return redis.call('HGETALL', KEYS[1])");

/** The arguments after the first two are those of ZRANGE. */
export const RANGE = script(`
local flat = {}
for _, key in ipairs(redis.call('ZRANGE', KEYS[2], unpack(ARGV, 3))) do
  local text = redis.call('HGET', KEYS[1], key)
  if text then flat[#flat + 1] = key; flat[#flat + 1] = text end
end
return flat`);

/**
 * Commits each transaction whose reads still hold, and tells the client what it has missed. batch.ts has the types of
 * the plan and the answer. An empty text is absence. A revision is "NUMBER:STAMP", where the stamp tells apart two
 * histories that have reached one number. A ring of fields names what each of the latest revisions changed.
 */
export const COMMIT = script(`
local OWN, HEAD = [[${OWN_FIELD}]], '"head"'
local REVISION, RING, MOST_FIELDS, MOST_BYTES = OWN .. '"', 32, 2048, 2 ^ 20
local stamp, spaces, transactions = unpack(cjson.decode(ARGV[3]))

local function stored(space, field)
  local text = space.stored[field] or redis.call('HGET', space.hash, field) or ''
  space.stored[field] = text
  return text
end

local function numberOf(revision) return tonumber(string.match(revision, '%d+')) or 0 end
local function ringField(number) return OWN .. (number % RING) .. '"' end

local function tell(space, field, text)
  local told = space.told
  told[#told + 1] = field; told[#told + 1] = text
  space.bytes = space.bytes + #text
end

local function rewind(space)
  space.written[HEAD], space.hasVanished = '"${REWOUND}"', false
  space.stored[HEAD] = space.written[HEAD]
  tell(space, HEAD, space.written[HEAD])
end

local function tellAll(space)
  if redis.call('HLEN', space.hash) > MOST_FIELDS then return end
  local cursor = '0'
  repeat
    local page = redis.call('HSCAN', space.hash, cursor, 'COUNT', 100)
    cursor = page[1]
    for at = 1, #page[2], 2 do
      if string.sub(page[2][at], 1, #OWN) ~= OWN then tell(space, page[2][at], page[2][at + 1]) end
    end
  until cursor == '0' or space.bytes > MOST_BYTES
  space.isWhole = cursor == '0'
end

local function tellChanges(space, from, to)
  for number = from + 1, to do
    local change = redis.call('HGET', space.hash, ringField(number))
    for at, field in ipairs(change and cjson.decode(change) or {}) do
      if at > 1 and not space.stored[field] and space.bytes < MOST_BYTES then tell(space, field, stored(space, field)) end
    end
  end
end

local function follow(space)
  local known = space.revision
  space.revision = stored(space, REVISION)
  if space.revision == known and space.isWarm then return end
  local from, to = numberOf(known), numberOf(space.revision)
  local inRing = from <= to and to - from < RING
  local hasForked = from > to or (from > 0 and inRing and not says(stored(space, ringField(from)), known))
  if space.isWarm and inRing and not hasForked then tellChanges(space, from, to) else tellAll(space) end
  if not (hasForked and space.isSession) then return end
  -- A session that was ended is gone too. Only one that is then begun again was lost.
  if redis.call('EXISTS', space.hash) == 1 then rewind(space) else space.hasVanished, space.revision = true, known end
end

local function holds(reads, writes)
  for at = 1, #reads, 3 do
    local space, field = spaces[reads[at]], reads[at + 1]
    local text = space.written[field] or (space.isDropped and '') or stored(space, field)
    if text ~= reads[at + 2] then return false end
  end
  for at = 1, #writes, 3 do
    if spaces[writes[at]].hasVanished then rewind(spaces[writes[at]]); return false end
  end
  return true
end

local function flush(space)
  if space.isDropped then
    redis.call('UNLINK', space.hash, space.order or space.hash)
    space.revision = space.revision and ''
  end
  local change, set = {''}, {}
  for field, text in pairs(space.written) do
    change[#change + 1] = field
    if text == '' then redis.call('HDEL', space.hash, field) else set[#set + 1] = field; set[#set + 1] = text end
    if space.order and text == '' then redis.call('ZREM', space.order, field)
    elseif space.order then redis.call('ZADD', space.order, 0, field) end
  end
  if space.revision and #change > 1 then
    local number = numberOf(space.revision) + 1
    change[1] = string.format('%d:%s', number, stamp)
    space.revision = '"' .. change[1] .. '"'
    for _, part in ipairs({REVISION, space.revision, ringField(number), cjson.encode(change)}) do set[#set + 1] = part end
  end
  -- Lua unpacks only some thousands of values at once.
  for at = 1, #set, 1000 do redis.call('HSET', space.hash, unpack(set, at, math.min(at + 999, #set))) end
end

for _, space in ipairs(spaces) do
  space.hash, space.order = KEYS[space.key], space.isOrdered and KEYS[space.key + 1]
  space.stored, space.written, space.told, space.bytes = {}, {}, {}, 0
  if space.revision then follow(space) end
end

local committed, news = {}, {}
for index, transaction in ipairs(transactions) do
  local reads, writes, drops = unpack(transaction)
  committed[index] = holds(reads, writes)
  if committed[index] then
    for _, drop in ipairs(drops) do spaces[drop].isDropped, spaces[drop].written = true, {} end
    for at = 1, #writes, 3 do spaces[writes[at]].written[writes[at + 1]] = writes[at + 2] end
  else
    for at = 1, #reads, 3 do tell(spaces[reads[at]], reads[at + 1], stored(spaces[reads[at]], reads[at + 1])) end
  end
end

for index, space in ipairs(spaces) do
  flush(space)
  news[index] = {revision = space.revision, isWhole = space.isWhole, told = space.told[1] and space.told}
end
return cjson.encode({committed, news})`);

export const SCRIPTS = [COMMIT, ENTRIES, RANGE];
