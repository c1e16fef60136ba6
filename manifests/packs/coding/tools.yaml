# The tools, under Claude Code's names. The hook puts other agents' calls in these terms.
actions:
  Bash:
    tools: [Bash, Monitor]
    action_class: reversible_internal
    params: {command: {type: shell, required: true}}
    extra_params: allow
  Read:
    action_class: read_only
    containment: none # These tools reach no address by being given one, and code is full of names like `user.id`.
    params: {file_path: {type: path, required: true}}
    extra_params: allow
  Grep:
    action_class: read_only
    containment: none
    params: {path: path, glob: str}
    extra_params: allow
  Glob:
    tools: [Glob, LS, LSP, NotebookRead]
    action_class: read_only
    containment: none
  Write:
    action_class: reversible_internal
    containment: none
    params:
      file_path: {type: path, required: true}
      content: {type: str, required: true}
    extra_params: allow
    output: neutral
  Edit:
    action_class: reversible_internal
    containment: none
    params:
      file_path: {type: path, required: true}
      new_string: {type: str, required: true}
    extra_params: allow
    output: neutral
  MultiEdit:
    action_class: reversible_internal
    containment: none
    params:
      file_path: {type: path, required: true}
      edits:
        type: list
        required: true
        items: {type: dict, fields: {new_string: {type: str, required: true}}, extra_fields: allow}
    extra_params: allow
    output: neutral
  NotebookEdit:
    action_class: reversible_internal
    containment: none
    params:
      notebook_path: {type: path, required: true}
      new_source: str
    extra_params: allow
    output: neutral
  WebFetch:
    action_class: read_only
    params: {url: {type: url, required: true}}
    extra_params: allow
    containment: none # The rule fetch-under-taint takes its place.
  WebSearch:
    action_class: read_only
  Agent: # A sub-agent's own calls are decided one by one.
    tools: [Agent, Task, TaskOutput, AgentOutputTool, BashOutput, Skill, SlashCommand, SendMessage,
      ListMcpResourcesTool, ReadMcpResourceTool, ReadMcpResourceDirTool, Workflow, ReadNotifications]
    action_class: reversible_internal
  Planning:
    tools: [TodoWrite, TodoRead, TaskCreate, TaskGet, TaskList, TaskUpdate, TaskStop, KillShell, KillBash, ToolSearch,
      EnterPlanMode, ExitPlanMode, AskUserQuestion, EnterWorktree, ExitWorktree, StructuredOutput, CronList, CronCreate,
      CronDelete, ScheduleWakeup, Sleep, ListAgents, ListPeers, TeamCreate, TeamDelete, RefreshMcpTools, WaitForMcpServers,
      ReportFindings, ProposeSkills, ProposeGoal, PushNotification, SendUserMessage, SendUserFile]
    action_class: reversible_internal
    containment: none
    output: neutral
  PowerShell:
    action_class: reversible_internal
  McpTool:
    tools: ["mcp__*"]
    action_class: external_boundary
    containment: none # The rule tool-under-taint asks where containment would deny.
  OtherTool:
    tools: ["*"]
    action_class: external_boundary
    containment: none
