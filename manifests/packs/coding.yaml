# Guards a coding agent. Use it with `include: [coding]`. Each file below has one subject: first its tables, which your
# manifest can extend or replace, then its rules, which it can skip. A guess asks, and only what is certain denies.
version: "2.0"
manifest:
  name: coding
  description: Stops destruction, leaked secrets and downloaded code, and asks before work is lost or leaves the machine.
include:
  - self-protection
  - ./coding/tools.yaml
  - ./coding/commands.yaml
  - ./coding/places.yaml
  - ./coding/publishing.yaml
  - ./coding/pushing.yaml
  - ./coding/deploying.yaml
  - ./coding/credentials.yaml
  - ./coding/deletion.yaml
  - ./coding/discarding.yaml
  - ./coding/data.yaml
  - ./coding/system.yaml
  - ./coding/network.yaml
  - ./coding/mcp.yaml
  - ./coding/unknown-code.yaml
  - ./coding/secrets.yaml
