KAFKA_VERSION ?= 4.4.0

COLLECTOR := _build/otelcol-kafkalag
DEMO := _build/demo
TOOLS := _build/tools

# ocb compiles with these two settings. Everything else does too, so that shared packages are compiled once.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: run build demo test test-kafka test-alerts soak lint vet generate

# Serves metrics and the status page for KAFKA_BROKERS, or for a demo cluster when that is unset.
run: build demo
	@exec $(DEMO) $(COLLECTOR) deploy/collector/prometheus.yaml

build: $(TOOLS)/builder
	@test -x $(COLLECTOR) || echo 'Downloading and compiling the OpenTelemetry Collector. This takes a few quiet minutes the first time, and seconds after that.'
	$(TOOLS)/builder --config builder-config.yaml

demo:
	go build -o $(DEMO) ./internal/demo

# The race detector needs cgo.
test:
	CGO_ENABLED=1 go test -race ./...

# One package at a time: each starts brokers of its own. Go's test cache does not see the programs that they run.
test-kafka: test-alerts build demo $(TOOLS)/prometheus
	KAFKATEST_VERSION=$(KAFKA_VERSION) go test -p 1 -count 1 -timeout 20m ./receiver ./internal/e2e ./internal/interop

test-alerts: $(TOOLS)/promtool
	$(TOOLS)/promtool check rules --lint-fatal deploy/prometheus/alerts.yaml
	$(TOOLS)/promtool test rules deploy/prometheus/*_test.yaml

soak:
	KAFKATEST_VERSION=$(KAFKA_VERSION) go test ./internal/soak -run Soak -v -timeout 40m -soak=20m

lint: $(TOOLS)/golangci-lint
	$(TOOLS)/golangci-lint run ./...

vet:
	go vet ./...

# mdatagen names the package after its folder, so it is shown the checkout through a link with the right name.
generate: $(TOOLS)/mdatagen
	links=$$(mktemp -d) && trap 'rm -r "$$links"' EXIT && ln -s "$$PWD" "$$links/kafkalagreceiver" && \
		$(TOOLS)/mdatagen "$$links/kafkalagreceiver/metadata.yaml"

# Each tool is pinned by the module in the folder of its first prerequisite.
define build-tool
@echo 'Building $(@F), once.'
go build -C $(<D) -ldflags '-s -w' -o ../../../$@ $(1)
@touch $@
endef

$(TOOLS)/builder $(TOOLS)/mdatagen: internal/tools/collector/go.mod
	$(call build-tool,go.opentelemetry.io/collector/cmd/$(@F))

$(TOOLS)/prometheus $(TOOLS)/promtool: internal/tools/prometheus/go.mod
	$(call build-tool,-tags remove_all_sd github.com/prometheus/prometheus/cmd/$(@F))

$(TOOLS)/golangci-lint: internal/tools/lint/go.mod
	$(call build-tool,github.com/golangci/golangci-lint/v2/cmd/golangci-lint)
