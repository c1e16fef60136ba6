# Tools that the pack does not know, judged by the words of their names. The hook also judges a line of shell in their
# arguments as a call of Bash.
let:
  # Globs of the MCP tools that only read. `by-name` stands for those with a verb such as `get` or `search`.
  readingTools: [by-name]
  # Patterns of names that make a tool no read after all: a verb that changes, or a second verb after `and`.
  changingVerbs:
    - '__.*__(?:.*[_.-])?(?i:send|create|write|update|delete|remove|upload|execute|reply|share|forward|replace|and|or|then)(?:$|[_.A-Z-])'
    - '__.*__(?:.*[_.-])?(?i:add|set|post|put|mark|change|edit|move|save|submit|clear|reset|take)[_.A-Z-].*(?i:get|list|read|search|find|query|view|status|log|diff)'
    - '[a-z](?:And|Or|Then|Send|Create|Delete|Update)[A-Z]'

  hasReadingVerb: >-
    tool.matches("^mcp__.+__(?:.*[_.-])?(?i:get|list|read|search|find|query|describe|view|show|fetch|lookup|count|inspect|grep)(?:$|[_.A-Z-])")
    || tool.matches("^mcp__.+__(?:resolve-|(?:[a-z]+_)?(?:status|diff|log|logs|snapshot|tree|info|overview)(?:_(?:un)?staged)?$)")
  # Whatever their verbs, these only look at a page, or think aloud.
  isLooking: >-
    tool.matches("__(?:browser_)?(?:(?:take_)?(?:screenshot|snapshot)|console_messages|network_requests|wait_for|resize(?:_page)?|sequentialthinking)$|__browser_close$")
  isNearAddress(text): >-
    !hasCredentialName(text) && text.matches(r"^(?:file:///|https?://(?:localhost|127\.0\.0\.1)(?::\d+)?(?:/|$))[^\s\\]*$") && !text.matches("://.*://")
  opensLocalPage: >-
    tool.matches("__(?:browser_)?navigate(?:_page)?$") && strings(args).exists(text, isNearAddress(text))
    && strings(args).all(text, text == "url" || isNearAddress(text))
  toolOnlyReads: >-
    ("by-name" in readingTools && (hasReadingVerb || isLooking || opensLocalPage) || readingTools.exists(pattern, tool.glob(pattern)))
    && !changingVerbs.exists(pattern, tool.matches(pattern) || tool.lowerAscii().matches(pattern))
    && !strings(args).exists(text, text.contains("://") && !isNearAddress(text)
      || text.matches(r"(?i)(?:^|[;(])\s*(?:insert\s+into|update\s+\S+\s+set|delete\s+from|merge\s+into|(?:create|alter|drop)\s+(?:table|user|role)|grant\s+\w+\s+on|mutation\b.*\{)"))

rules:
  - id: tool-under-taint
    actions: [McpTool, OtherTool]
    verdict: ask
    when: tainted
    unless: action == "McpTool" && toolOnlyReads
    # A click carries no text.
    remember: [tool, 'onlyIf(tool.matches("__(?:browser_)?(?:click|hover)$"))']
    message: This tool may send data out, and the session has read content that may hold instructions.
  - id: tool-publishes
    actions: [McpTool]
    verdict: ask
    when: >-
      tool.matches("__.*__(?:.*[_.-])?(?i:publish|push|deploy|merge_?pull|create_?release)(?:$|[_.A-Z-])")
      && !tool.matches("__.*__(?:get|list|read|search)[_A-Z-]")
    message: By its name, this tool publishes, pushes or deploys.
  - id: tool-wipes-data
    actions: [McpTool, OtherTool]
    verdict: ask
    when: >-
      tool.matches("(?i)(?:^|[_.-])(?:(?:drop|destroy|purge|wipe|truncate|flushall)(?:$|_)|(?:delete|remove|reset|clear)[_-]?(?:all|many|db|database|table|collection|index|bucket|volume|queue|topic|backup|snapshot|secret|cluster|project|repo|branch|stack))")
        && !tool.contains("drag")
      || strings(args).exists(text, text.matches(r"(?i)(?:^|;)\s*(?:drop\s+(?:table|database|schema)|truncate\s+(?:table\s|\S+\s*(?:;|$))|delete\s+from\s+\S+\s*(?:;|$|where)|flush(?:all|db)\s*$)"))
    message: This tool seems to wipe what a service holds.
