site_name: dflboard
site_dir: build/site
use_directory_urls: false
hooks: [docs/tools/site.py] # so the paths below start at the repository's root
watch: [README.md]

strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false # it would come from another host
  navigation_depth: 3

extra_css: [docs/tools/site.css]

markdown_extensions:
  - toc: { permalink: "#" }

nav:
  - Overview: README.md
  - Tutorial: docs/tutorial.md
  - docs/glossary.md
  - Guides:
      - docs/guides/orders.md
      - docs/guides/stock.md
      - docs/guides/call-list.md
      - docs/guides/weekly-calls.md
      - docs/guides/schedules.md
      - docs/guides/own-model.md
      - docs/guides/plans.md
      - docs/guides/research.md
      - docs/guides/suites.md
      - docs/guides/hosting.md
      - docs/guides/plug-ins.md
  - Describe a study:
      - docs/reference/study-file.md
      - docs/reference/files.md
      - docs/reference/histories.md
      - docs/reference/trials.md
      - docs/reference/logs.md
      - docs/reference/templates.md
      - docs/reference/model-files.md
      - docs/reference/methods.md
      - docs/reference/decision-focused.md
  - Run it:
      - docs/reference/dashboard.md
      - docs/reference/command.md
      - docs/reference/python.md
      - docs/reference/plans.md
      - docs/reference/verdict.md
      - docs/reference/warnings.md
      - docs/reference/server.md
  - Measurements:
      - docs/results/decisions.md
      - docs/results/methods.md
      - docs/results/stock.md
      - docs/results/logs.md
      - docs/results/speed.md
      - docs/results/sfge.md
      - docs/results/lodl.md
      - docs/results/verdict.md
      - docs/results/plans.md
      - docs/results/ranges.md
  - The project:
      - CONTRIBUTING.md
      - docs/architecture.md
      - CHANGELOG.md
      - Data credits: core/examples/data/README.md
