FROM node:22-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# With two of its optional packages: the Redis client, and the solver that shows what an edit widens.
RUN npm pack --pack-destination /tmp \
  && npm install --prefix /opt/ahc /tmp/ahc-policy-*.tgz redis@6 z3-solver@5

FROM node:22-slim
COPY --from=build /opt/ahc /opt/ahc
# The tokens, the audit log and its key are kept in /data.
RUN install -d -o node -g node -m 700 /data
ENV PATH=/opt/ahc/node_modules/.bin:$PATH XDG_STATE_HOME=/data
VOLUME /data
USER node
WORKDIR /opt/ahc/node_modules/ahc-policy
EXPOSE 8484
HEALTHCHECK --interval=5s --timeout=5s --start-period=20s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8484/health').then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["ahc"]
CMD ["serve", "/policy/ahc.yaml", "--console", "--host", "0.0.0.0"]
