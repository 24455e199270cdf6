FROM node:26-trixie-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY skills skills
COPY src src
RUN node scripts/build.ts

FROM node:26-trixie-slim
WORKDIR /opt/lookglass
# The optional components are owned by root, so the server cannot modify its own code.
ENV XDG_DATA_HOME=/opt/lookglass/data
COPY --from=build /build/package.json ./
COPY --from=build /build/dist dist
RUN node dist/cli.js install valkey && chmod -R a+rX .

# The node image's unprivileged user. A numeric id lets an orchestrator verify that it is not root.
USER 1000:1000
ENV LOOKGLASS_GATEWAY_LISTEN=0.0.0.0 LOOKGLASS_GATEWAY_PORT=8090
EXPOSE 8090
HEALTHCHECK --interval=15s --timeout=10s --start-period=10s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.LOOKGLASS_GATEWAY_PORT + '/health').then((response) => process.exit(response.ok ? 0 : 1))"]
ENTRYPOINT ["node", "dist/cli.js"]
CMD ["serve"]
