# In the repository's settings, set the source of Pages to "GitHub Actions".
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: write  # for the colab branch
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make book
        env:
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
          SCANLIB_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      # Colab opens only notebooks that are in a repository, and these copies install scanlib.
      - name: Replace the colab branch
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git checkout --quiet --orphan colab
          git rm -r --cached --quiet .
          git --work-tree=_build/html/_sources add "notebooks/*.ipynb"
          git commit --quiet --message "Notebooks for Colab, made from $GITHUB_SHA"
          git push --force origin colab

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
