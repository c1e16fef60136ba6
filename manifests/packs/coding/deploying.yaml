# Deploying, and changing other machines.
let:
  deployingCommands:
    terraform: &stack [apply, destroy, -destroy, up, deploy, remove, rm, delete, taint, force-unlock, push, cancel, refresh, import, mv]
    tofu: *stack
    terragrunt: *stack
    atmos: *stack
    pulumi: *stack
    cdk: *stack
    cdktf: *stack
    sam: *stack
    serverless: *stack
    sls: *stack
    sst: *stack
    kubectl: &cluster [apply, create, delete, replace, patch, scale, set, edit, drain, cordon, taint, restart, undo]
    oc: *cluster
    helm: &chart [install, upgrade, uninstall, delete, rollback, apply, sync, run, deploy]
    helmfile: *chart
    argocd: *chart
    skaffold: *chart
    fly: &platform [deploy, gh-deploy, publish, destroy, launch, submit, rollback]
    flyctl: *platform
    netlify: *platform
    ntl: *platform
    firebase: *platform
    wrangler: *platform
    eb: *platform
    kamal: &service [deploy, redeploy, rollback, stop, reboot, down, up, activate]
    railway: *service
    fastly: *service
    cap: *platform
    eas: *platform
    fastlane: *platform
    deployctl: *platform
    mkdocs: *platform
    modal: *service
    aws: *platform
    gcloud: &cloud [deploy, publish, destroy, submit, create, delete, update, up, push, rm]
    az: *cloud
    doctl: *cloud
    amplify: *cloud
    cf: *cloud
    supabase: [deploy, push, delete]
    heroku: [deploy, run, "container:release", "apps:destroy", "pg:reset", "config:set"]
  # These change another machine unless they have one of their arguments here.
  deployingPrograms:
    vercel: &vercel [dev, build, ls, list, logs, inspect, whoami, link, pull, --version]
    vc: *vercel
    ansible: &ansible [--check, --syntax-check, --version, --list-hosts, ping, setup]
    ansible-playbook: *ansible
    surge: [--version]
    nsupdate: [-V]
    ssh: [-V, -G, git@github.com, git@gitlab.com]

  deploys(c): >-
    isListedIn(c, deployingCommands) && !(c.subcommand in ["config", "plan"])
    || c.name in deployingPrograms && !hasArg(c, deployingPrograms[c.name])
    || runsTask(c, ["deploy"], ["/deploy.sh", "/deploy.py", "/deploy.js"])
    || c.name == "aws" && c.args.exists(a, a.matches("^(?:create-|update-|delete-|terminate-|put-|change-|modify-|stop-|reboot-|run-instances)"))
    || runs(c, ["aws", "gsutil", "gcloud"], ["cp", "mv", "sync", "rsync", "rm", "rb"])
      && !c.text.matches(r" (?:cp|sync|rsync)(?: -\S+)* (?:s3|gs)://\S+ [^:]+$")
    || c.name in ["scp", "rsync"] && c.text.matches(r" \S+:/(?:$|(?:etc|usr|bin|boot|lib|var/lib)\b\S*$)")
    || c.name == "docker" && c.subcommand == "stack" && "deploy" in c.args
    || c.name in serviceClients && c.subcommand in ["secret", "secrets"] && hasArg(c, ["set", "put", "import"])
    || c.name == "gh" && c.subcommand == "workflow" && "run" in c.args
  # An approval is remembered for the machine, for lines that only look around on it.
  looksOverSsh(c): >-
    c.name == "ssh" && !c.dynamic && !c.redirected && size(c.operands) == 2 && size(c.fedBy) == 0 && size(c.options) == 0
    && c.operands[1].matches(r"^(?:(?:^|&&|[;|]) *(?:cd|ls|pwd|cat|head|tail|grep|wc|df|du|free|uptime|uname|ps|which|echo|git (?:log|status)|docker (?:compose )?(?:ps|logs|images)|systemctl (?:status|is-active))(?: [\w ./~:=,*%+\x22-]*)?(?:2>&1 *)?)+$")
    && !c.operands[1].matches(r"(?i)env|\.ssh|\.aws|secret|credential|shadow|\.pem|\.key|--output")
  machineOfLine: commands.filter(c, c.name == "ssh")[0].subcommand

rules:
  - id: deploy
    actions: [Bash]
    verdict: ask
    when: commands.exists(c, deploys(c) && !isRehearsal(c))
    remember:
      - machineOfLine
      - onlyIf(commands.all(c, !deploys(c) || looksOverSsh(c) && c.subcommand == machineOfLine))
    message: This deploys, or changes another machine.
