# docker compose up                                    the console
# docker compose --profile fleet up --scale worker=3   with Temporal and three workers
name: deskhand

x-deskhand: &deskhand
  build: .
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs:
    - /tmp:size=1g,mode=1777
  # Each desktop's screen is read through 4 MB here, and Docker's default would hold 16.
  shm_size: 1g
  volumes:
    - state:/state
    - workspaces:/workspaces
  environment:
    ANTHROPIC_API_KEY:
    DESKHAND_TOKEN:
  # bubblewrap needs no capability: it has them all inside the user namespace that it makes.
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true
    # Docker's seccomp profile refuses new namespaces to a process without CAP_SYS_ADMIN.
    - seccomp=unconfined
    # Docker's AppArmor profile refuses every mount.
    - apparmor=unconfined
    # The kernel mounts no new /proc while parts of the container's own are covered.
    - systempaths=unconfined
  # A container's cgroups are read-only inside it, so the limits on all its desktops together are set here.
  mem_limit: 8g
  pids_limit: 8192

services:
  console:
    <<: *deskhand
    ports:
      - 127.0.0.1:7411:7411
    healthcheck:
      test:
        - CMD
        - node
        - --eval
        - "fetch('http://127.0.0.1:7411/openapi.json').then(({ ok }) => process.exit(ok ? 0 : 1))"

  worker:
    <<: *deskhand
    profiles: [fleet]
    command: [worker, --temporal, 'temporal:7233', --workspaces, /workspaces]
    # A worker that is told to stop finishes its jobs first.
    stop_grace_period: 10m
    depends_on:
      temporal:
        condition: service_healthy

  # Temporal's development server, with no authentication. For several machines, run a cluster.
  temporal:
    image: temporalio/temporal:latest
    profiles: [fleet]
    restart: unless-stopped
    command: [server, start-dev, --headless, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db]
    environment:
      TEMPORAL_VERSION_CHECK_DISABLED: 'true'
    volumes:
      - temporal:/home/temporal
    ports:
      - 127.0.0.1:7233:7233
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 5s

volumes:
  state:
  workspaces:
  temporal:
