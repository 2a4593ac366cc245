KAFKA_VERSION ?= 4.4.0
ALL_PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
PLATFORMS ?= $(ALL_PLATFORMS)
DIST_DIR := dist

# Only a clean checkout of the release's tag is that release. Any other names its commit: 0.2.0-g1a2b3c4, or 0.2.0-g1a2b3c4-dirty.
RELEASE := $(shell awk '$$1 == "version:" {print $$2}' builder-config.yaml)
COMMIT := $(if $(wildcard .git),$(shell git describe --always --dirty --exclude '*'))
TAGGED := $(if $(COMMIT),$(filter v$(RELEASE),$(shell git describe --always --dirty --tags --match v$(RELEASE))))
VERSION := $(RELEASE)$(if $(TAGGED),,$(COMMIT:%=-g%))

COLLECTOR := _build/otelcol-kafkalag
# Goes beside the main package that ocb writes.
MAIN := distribution/main/heap.go
COMMAND := _build/kafkalag
DEMO := _build/demo
TOOLS := _build/tools
GOLANGCI_LINT := $(TOOLS)/golangci-lint
MODULES := . probe probe/integration

# These mostly wait for rebalances, so more of them can run at once than there are cores.
PROBE_TESTS := -parallel 12 ./...

# ocb compiles without cgo, trims paths and strips debug data. Everything else does too, so that shared packages are compiled once.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false

.PHONY: run build command dist demo test test-kafka test-cases programs test-built test-alerts test-chart soak fleet blame bench lint vet generate

# Serves metrics and the status page for KAFKA_BROKERS, or for a demo cluster when that is unset.
run: build demo
	@exec $(DEMO) $(COLLECTOR) deploy/collector/direct.yaml

build: $(TOOLS)/builder
	@test -x $(COLLECTOR) || echo 'Downloading and compiling the OpenTelemetry Collector. This takes several quiet minutes the first time, and seconds after that.'
	cp $(MAIN) _build/
	env dist.version=$(VERSION) $(TOOLS)/builder --config builder-config.yaml

BUILD_COMMAND = go build -ldflags '-s -w -X main.version=$(VERSION)'
command:
	$(BUILD_COMMAND) -o $(COMMAND) ./cmd/kafkalag

comma := ,
WANTED := $(subst $(comma), ,$(PLATFORMS))
dist:
	$(if $(filter-out $(ALL_PLATFORMS),$(or $(WANTED),nothing)),$(error PLATFORMS is "$(PLATFORMS)": write one or more of $(ALL_PLATFORMS)))
	$(MAKE) $(WANTED:%=archive/%)
	cd "$(DIST_DIR)" && shasum -a 256 *.tar.gz >checksums.txt

archive/%: NAME = otelcol-kafkalag_$(VERSION)_$(*D)_$(*F)
archive/%: WORK = _build/$(*D)_$(*F)
$(ALL_PLATFORMS:%=archive/%): archive/%: $(TOOLS)/builder
	mkdir -p $(WORK) && cp $(MAIN) $(WORK)/
	env GOOS=$(*D) GOARCH=$(*F) dist.version=$(VERSION) dist.output_path=$(WORK) $(TOOLS)/builder --config builder-config.yaml
	env GOOS=$(*D) GOARCH=$(*F) $(BUILD_COMMAND) -o $(WORK)/kafkalag ./cmd/kafkalag
	rm -rf $(WORK)/_archive && mkdir -p $(WORK)/_archive/$(NAME) "$(DIST_DIR)"
	cp -RL $(WORK)/otelcol-kafkalag $(WORK)/kafkalag LICENSE README.md CHANGELOG.md documentation.md docs deploy $(WORK)/_archive/$(NAME)
	tar -czf "$(DIST_DIR)/$(NAME).tar.gz" -C $(WORK)/_archive --exclude '*_test.yaml' $(NAME)
	rm -r $(WORK)/_archive

demo:
	go build -o $(DEMO) ./internal/demo

# The race detector needs cgo.
test:
	CGO_ENABLED=1 go test -race -timeout 20m ./...
	CGO_ENABLED=1 go test -C probe -race ./...
	CGO_ENABLED=1 go test -C probe/integration -race $(PROBE_TESTS)

# Tests on Kafka mostly wait, so compiling and the alerts' tests go on beside them, at the lowest priority.
test-kafka:
	$(MAKE) -j2 test-cases quietly-programs
	$(MAKE) -j2 test-built quietly-test-alerts

quietly-%:
	nice -n 19 $(MAKE) -j1 $*

# One package at a time: each starts brokers of its own. Go's test cache does not see the programs that they run.
test-cases:
	KAFKATEST_VERSION=$(KAFKA_VERSION) go test -p 1 -count 1 -timeout 20m ./receiver ./internal/testing/interop
	KAFKATEST_VERSION=$(KAFKA_VERSION) go test -C probe/integration -count 1 $(PROBE_TESTS)

programs: build command demo $(TOOLS)/prometheus

test-built: programs
	KAFKATEST_VERSION=$(KAFKA_VERSION) go test -count 1 -timeout 20m ./internal/testing/e2e

test-alerts: $(TOOLS)/promtool
	$(TOOLS)/promtool check rules --lint-fatal deploy/prometheus/alerts.yaml deploy/prometheus/slo.yaml
	$(TOOLS)/promtool test rules deploy/prometheus/*_test.yaml

# Needs helm, etcd, kube-apiserver and kube-controller-manager on PATH.
test-chart: build
	go test -count 1 -parallel 4 ./internal/testing/chart -chart

soak:
	KAFKATEST_VERSION=$(KAFKA_VERSION) go test ./internal/testing/soak -run Soak -v -timeout 40m -soak=20m

FLEET := internal/testing/fleet
FETCH_LIBRDKAFKA := python3 -m pip install --quiet --upgrade --target _build/fleet/python --requirement $(FLEET)/testdata/requirements.txt
fleet: build $(TOOLS)/prometheus
	rm -rf _build/fleet
	for program in flink connect; do \
		mvn --quiet --batch-mode --file $(FLEET)/testdata/pom.xml -P$$program -DoutputDirectory="$$PWD/_build/fleet/$$program" dependency:copy-dependencies || exit; \
	done
	$(FETCH_LIBRDKAFKA)
	KAFKATEST_VERSION=$(KAFKA_VERSION) go test ./$(FLEET) -run Fleet -v -count 1 -timeout 60m -fleet

# Needs prometheus-alertmanager on PATH.
blame: build command $(TOOLS)/prometheus
	$(FETCH_LIBRDKAFKA)
	KAFKATEST_VERSION=$(KAFKA_VERSION) go test ./$(FLEET) -run Blame -v -count 1 -timeout 40m -blame

# PEER and PEER_URL, in the environment, add another monitor. EARLIER adds another checkout, with its collector built.
bench: build
	go test -run '^$$' -bench . -benchmem ./internal/testing/sim ./internal/tracker ./internal/age ./internal/web ./internal/exposition ./internal/saved ./receiver
	go test -run '^$$' -bench . -timeout 60m ./internal/replay
	KAFKATEST_VERSION=$(KAFKA_VERSION) go test ./internal/testing/bench -v -count 1 -timeout 60m -measure -peer "$$PEER" -peer-url "$$PEER_URL" -earlier "$$EARLIER"

# The linter's cache names files by their full paths, so it cannot be shared with another checkout.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/_build/lint-cache
lint: $(GOLANGCI_LINT)
	for module in $(MODULES); do (cd $$module && "$(abspath $(GOLANGCI_LINT))" run ./...) || exit; done

vet:
	for module in $(MODULES); do go vet -C $$module ./... || exit; done

# mdatagen names the package after its folder, so it is shown the checkout through a link with the right name.
generate: $(TOOLS)/mdatagen
	links=$$(mktemp -d) && trap 'rm -r "$$links"' EXIT && ln -s "$$PWD" "$$links/kafkalagreceiver" && \
		$(TOOLS)/mdatagen "$$links/kafkalagreceiver/metadata.yaml"
	go run ./internal/tools/schema <metadata.yaml >_build/schema.txt && mv _build/schema.txt internal/series/generated_schema.go
	go run -C internal/tools/dashboard . >_build/kafka-lag.json && mv _build/kafka-lag.json deploy/grafana/

# Each tool is pinned by the module in the folder of its first prerequisite.
define build-tool
@echo 'Building $(@F), once.'
go build -C $(<D) -ldflags '-s -w' -o ../../../$@ $(1)
@touch $@
endef

$(TOOLS)/builder $(TOOLS)/mdatagen: internal/tools/collector/go.mod
	$(call build-tool,go.opentelemetry.io/collector/cmd/$(@F))

# Their module is raised to the distribution's versions of what both use, to share its compiled packages. Half of promtool is
# a Kubernetes client that is never run here, and so is not optimised.
UNOPTIMISED := $(foreach module,api client-go,'-gcflags=k8s.io/$(module)/...=-N -l -dwarf=false')
$(TOOLS)/prometheus $(TOOLS)/promtool: internal/tools/prometheus/go.mod
	$(call build-tool,-tags remove_all_sd $(UNOPTIMISED) github.com/prometheus/prometheus/cmd/$(@F))

$(TOOLS)/golangci-lint: internal/tools/lint/go.mod
	$(call build-tool,github.com/golangci/golangci-lint/v2/cmd/golangci-lint)
