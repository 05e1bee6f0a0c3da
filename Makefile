# BPY picks the Blender version, and PYTHON the interpreter: make test BPY=4.2
BPY ?=
BLENDERS := 4.2 4.5 5.0 5.2 5.3
PYTHONS := $(if $(BPY),$(if $(filter 4.% 5.0,$(BPY)),3.11,3.13),3.11 3.13)
PYTHON ?= $(shell for name in python3 $(PYTHONS:%=python%) python $(PYTHONS:%=$$(pyenv root 2>/dev/null)/versions/%.*/bin/python); do \
	$$name -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] not in sys.argv)' $(PYTHONS) 2>/dev/null \
	&& echo $$name && break; done)
VENV ?= .venv$(BPY:%=-%)
BLENDER ?= blender

BIN := $(VENV)/bin
READY := $(VENV)/.ready
BLOCKRIG := $(BIN)/python batch.py
BUILDER = $$($(BIN)/python -c 'import importlib.util as u, pathlib as p; \
	print(next(p.Path(u.find_spec("bpy").origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py")))')

.PHONY: demo examples test test-core test-all test-windows test-gui bench lint build docs pictures texts clean

demo: $(READY)
	$(BLOCKRIG) example bedrock --out demo/fox.blend
	$(BLOCKRIG) export demo/fox.blend --to bedrock --out demo/bedrock --pack entity --behavior-pack --archive
	$(BLOCKRIG) preview demo/bedrock --clip all --out demo/fox.png
	$(BLOCKRIG) example epicfight --out demo/biped.blend
	$(BLOCKRIG) export demo/biped.blend --to epicfight --out demo/epicfight
	$(BLOCKRIG) export demo/biped.blend --to tiedup --out demo/tiedup

test: $(READY)
	$(BIN)/pytest $(ARGS)

# The tests of core/ must pass where bpy is not installed.
test-core: .venv-core/.ready
	.venv-core/bin/pytest tests/core $(ARGS)

test-all:
	for version in $(BLENDERS); do $(MAKE) test examples BPY=$$version || exit 1; done
	python3 tools/compare_examples.py $(BLENDERS:%=.build/examples/%)

test-windows:
	tools/test_windows.sh $(ARGS)

examples: OUT = .build/examples/$(or $(BPY),default)
examples: $(READY)
	rm -rf $(OUT)
	for pair in bedrock:bedrock item:bedrock helmet:bedrock bedrock:geckolib epicfight:epicfight tiedup:tiedup; do \
		$(BLOCKRIG) example $${pair%:*} --out $(OUT)/$${pair%:*}.blend >/dev/null \
		&& $(BLOCKRIG) export $(OUT)/$${pair%:*}.blend --to $${pair#*:} --out $(OUT)/$${pair%:*}-$${pair#*:} >/dev/null || exit 1; done

# This needs xvfb-run. The screenshots land in .build/gui. The tutorials must fit a small screen.
# Each walk's screen has a folder of its own, because an X server may delete its file after the next one has started.
TUTORIALS := first_mob first_sword first_move_set
test-gui: build
	rm -rf .build/gui && mkdir -p .build/gui/profile
	for walk in $(or $(ARGS),$(TUTORIALS) walk painting posing simulating wiring fighting retargeting displaying waiting in_chinese); do \
		case " $(TUTORIALS) " in *" $$walk "*) width=1366 height=768;; *) width=1500 height=1150;; esac; \
		mkdir -p .build/gui/screens/$$walk; \
		BLENDER_USER_RESOURCES="$(CURDIR)/.build/gui/profile" timeout 900 \
			xvfb-run -a -s "-screen 0 $${width}x$${height}x24 -fbdir .build/gui/screens/$$walk" $(BLENDER) --factory-startup \
			--enable-event-simulate --window-geometry 0 0 $$width $$height \
			--python tests/gui/$$walk.py -- dist/blockrig-*.zip .build/gui && test -f .build/gui/$$walk.passed || exit 1; \
	done

pictures: test-gui
	$(BIN)/python tools/shrink_pictures.py .build/gui/manual docs/images

# ARGS="--mcblend DIR --epic DIR" adds the peers, and ARGS=--help lists the other measurements.
bench: $(READY)
	$(BIN)/python benchmarks/run.py $(ARGS)

# mypy needs the package under its own name, whatever this folder is called.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .build && ln -sfn .. .build/blockrig
	MYPYPATH=.build $(BIN)/mypy --strict -p blockrig
	$(BIN)/python tools/check_imports.py
	$(BIN)/python tools/check_findings.py

build: $(READY)
	rm -rf dist && mkdir dist
	@$(BIN)/python "$(BUILDER)" build --source-dir . --output-dir dist
	@$(BIN)/python "$(BUILDER)" validate dist/blockrig-*.zip

docs: $(READY)
	$(BIN)/python tools/write_docs.py

# ARGS=ja_JP starts the file of a new language.
texts: $(READY)
	$(BIN)/python tools/collect_texts.py $(ARGS)

clean:
	rm -rf dist demo .build

$(READY): tools/requirements.txt
	@test -n "$(PYTHON)" || { echo "Blender's module needs Python $(subst $() , or ,$(PYTHONS)): make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "bpy$(if $(BPY),==$(BPY).*,>=4.2,<5.4)" -r tools/requirements.txt
	@$(BIN)/python runtime.py
	touch $@

.venv-core/.ready: tools/requirements.txt
	$(PYTHON) -m venv .venv-core
	.venv-core/bin/python -m pip install --quiet --constraint tools/requirements.txt hypothesis numpy pytest
	touch $@
