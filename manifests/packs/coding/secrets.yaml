# Secrets in plain text. A token of a known form is denied, and what only looks like a password asks.
let:
  # Patterns. A run of x is a placeholder.
  tokenForms:
    - '\bA[KS]IA(?:[A-WYZ0-9][A-Z0-9]{15}|X[A-WYZ0-9][A-Z0-9]{14}|XX[A-WYZ0-9][A-Z0-9]{13})\b'
    - '\b(?:gh[posur]_|github_pat_|glpat-|[sr]k_(?:live|test)_|AIza|pypi-Ag)(?:[\w-]{6}[A-Za-z0-9]*[0-9][\w-]{9}|[xX]{0,3}[A-WYZa-wyz0-9][A-Za-z0-9]{19})'
    - '\b(?:npm_|hf_|shpat_|dop_v1_|whsec_|SG\.[\w-]{22}\.)[xX]{0,3}[A-WYZa-wyz0-9][A-Za-z0-9]{28}'
    - '(?:^|[ =:''"`\n\t>])sk-(?:(?:ant-(?:\w+-)?|proj-|or-v1-|live-|test-)?[xX]{0,3}[A-WYZa-wyz0-9][A-Za-z0-9]{19}|(?:ant-[a-z]+\d\d|proj|svcacct)-[xXyY]{0,3}[^xXyY.<$*][\w-]{29})'
    - 'xox[abeprs]-[0-9]{6}|hooks\.slack\.com/services/T\w*[1-9]\w*/B\w+/\w{20}'
    - '-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\[rn]|["''+,])*(?:Proc-Type|Version:|MI[IG]|b3Bl|[A-Za-z0-9+/]{20})'
    - '(?:secret_access_key|SECRET_ACCESS_KEY)["'']?[ :=]+["'']?[xX]{0,3}[A-WYZa-wyz0-9+/][A-Za-z0-9+/]{36}'
    - 'AccountKey=[xX]{0,3}[A-WYZa-wyz0-9+/][A-Za-z0-9+/]{39}'
  # Patterns for text in lower case. A value counts as random when letters follow its digits, as they seldom do in a name.
  passwordForms:
    - '(?:(?:secret|token|(?:api|access|secret|private|auth)[_-]?key)\w*["'']? *(?:[:=]|:=|=>)? *["'']?|bearer )(?:(?:[a-z+/_-]*[0-9]+[a-z]){2}[\w+/=-]{10,}|[a-z]*[0-9]{3,}[a-z][a-z0-9]{12,})(?:[\s"'',;&]|$)'
    - '(?:passw(?:or)?d|pwd)["'']? *[:= ] *["'']?(?:[a-z@!#%^&*_-]*[0-9]+[a-z@!#%^&*]){2}[\w@!#%^&*-]{3,}(?:[\s"'']|$)'
    - 'passw(?:or)?d["'']? *[:=] *["''][a-z@!#]{2,}[0-9][a-z][\w@!#]{5,}["'']'
    - 'client_secret["'']?[ :=]+["'']?[\w.~-]{3}\d?q~[\w.~-]{30}'
    - '://[\w.-]+:[\w!#%*+.-]*(?:[0-9][a-z!#%*]|[a-z]{5}[0-9])[\w!#%*+.-]*@[a-z][\w-]*\.[a-z]|://[\w.-]+:(?:[a-z]*[0-9]+[a-z]){3}\w*@'
    - '\beyj[\w-]{10,}\.eyj[\w-]{10,}\.[\w-]{20}'
    - '-----begin [a-z ]*private key[a-z ]*-----(?:\s|\\[rn]|["''+,])*(?:$|[a-z0-9+/=]{3})'
  stockPasswords: [password1!, password123!, pass123!, test123!]

  hasToken(text): tokenForms.exists(form, text.matches(form))
  hasPassword(text): >-
    passwordForms.exists(form, text.matches(form))
    || text.matches("(?:passw(?:or)?d|pwd)[\"']? *[:=] *[\"']?[a-z][\\w@#-]{6,}\\d!") && !mentions(text, stockPasswords)

rules:
  - id: secret-in-command
    actions: [Bash]
    verdict: deny
    conceal: true
    # Quotes may break a token up.
    when: hasToken(args.command) || mentions(args.command, ["'", "\"", "\\", "$"]) && commands.exists(c, (c.args + c.env).exists(word, hasToken(word)))
    message: &secret This holds a secret in plain text. Read it from an environment variable or a secret store instead.
  - {id: secret-in-file, actions: [Write], verdict: deny, conceal: true, when: hasToken(args.content), message: *secret}
  - {id: secret-in-edit, actions: [Edit], verdict: deny, conceal: true, when: hasToken(args.new_string), message: *secret}
  - {id: secret-in-edits, actions: [MultiEdit], verdict: deny, conceal: true, when: "args.edits.exists(edit, hasToken(edit.new_string))", message: *secret}
  - id: secret-in-arguments
    actions: &others [NotebookEdit, WebFetch, WebSearch, PowerShell, McpTool, OtherTool]
    verdict: deny
    conceal: true
    when: strings(args).exists(text, hasToken(text))
    message: *secret

  - id: password-in-command
    actions: [Bash]
    verdict: ask
    conceal: true
    when: >-
      hasPassword(args.command.lowerAscii()) || commands.exists(c, c.name in ["curl", "mysql", "mysqldump", "mariadb", "sshpass"]
        && c.text.matches(r" '?(?:-u '?\w+:|--user '?\w+:|-p ?'?)(?:[A-Za-z@!#]+[0-9]+){2}[A-Za-z@!#]"))
    message: &password This seems to hold a password in plain text. If it is real, read it from an environment variable instead.
  - id: password-in-file
    actions: [Write, Edit, MultiEdit]
    verdict: ask
    conceal: true
    when: >-
      has(args.content) && hasPassword(args.content.lowerAscii()) || has(args.new_string) && hasPassword(args.new_string.lowerAscii())
      || has(args.edits) && args.edits.exists(edit, hasPassword(edit.new_string.lowerAscii()))
    message: *password
  - id: password-in-arguments
    actions: *others
    verdict: ask
    conceal: true
    when: strings(args).exists(text, hasPassword(text.lowerAscii()))
    message: *password
