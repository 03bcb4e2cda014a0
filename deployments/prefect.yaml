# Deployments for a process work pool named "climops"; worker.sh applies them.
# Settings and secrets come from the worker's environment, never from here.
name: climops

# climops is installed on the worker, so there is no code to pull.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: /

definitions:
  pool: &pool
    name: climops

deployments:
  - name: daily
    description: Check the sources. A new accepted release leads to a new outlook.
    entrypoint: flows.cycle.run
    work_pool: *pool
    schedules:
      - cron: "17 6 * * *"
        timezone: UTC

  - name: monthly
    description: Refit the costly models whose inputs have changed.
    entrypoint: flows.cycle.retrain
    work_pool: *pool
    schedules:
      - cron: "47 7 20 * *"
        timezone: UTC

  - name: manual
    description: A run with parameters, such as only, folder or refresh.
    entrypoint: flows.cycle.run
    work_pool: *pool
