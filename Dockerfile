FROM node:20-bookworm-slim

WORKDIR /opt/deskhand
COPY . .
# The set-up of a checkout: npm packages, the build, and Debian's packages for a desktop.
RUN node scripts/set-up.js desktop \
    && rm -rf /var/lib/apt/lists/* /root/.npm \
    && ln -s /opt/deskhand/dist/surfaces/cli/main.cjs /usr/local/bin/deskhand \
    && install -d -o node -g node -m 0700 /state /workspaces

# The image's own user "node", by number, so that an orchestrator can tell that it is not root.
USER 1000:1000
ENV DESKHAND_HOME=/state
WORKDIR /workspaces
EXPOSE 7411
ENTRYPOINT ["deskhand"]
CMD ["serve", "--host", "0.0.0.0", "--port", "7411"]
