# Runs in the guest. Each program's TAP goes to $results.
set -eu
source /settings

load() {
    modprobe -d "$work/parts" "$@"
}

# run NAME COMMAND...
run() {
    local start=$SECONDS

    [[ -z $only || " $only " == *" $1 "* ]] || return 0
    timeout 900 "${@:2}" >"$results/$1.tap" || grep -q '^not ok' "$results/$1.tap" ||
        echo "not ok $1 ended badly" >>"$results/$1.tap"
    echo "$1: $((SECONDS - start)) s"
}

# A scan of every plugin would take longer than the tests.
mkdir /tmp/plugins
ln -s /usr/lib/x86_64-linux-gnu/gstreamer-1.0/libgst{coreelements,video4linux2,videotestsrc}.so \
    "$work"/parts/usr/lib/x86_64-linux-gnu/gstreamer-1.0/libgstkms.so /tmp/plugins
export GST_PLUGIN_SYSTEM_PATH=/tmp/plugins
export GST_PLUGIN_PATH=$build/gst GST_REGISTRY=/tmp/registry.bin GST_REGISTRY_FORK=no
export CK_DEFAULT_TIMEOUT=120 CK_TAP_LOG_FILE_NAME=- CK_VERBOSITY=silent
export DELCORE_COMMAND=$build/libdelcore/tools/delcore PYTHONDONTWRITEBYTECODE=1
cd "$work/scratch"
# QEMU's monitor, held open because a last close may drop what has not been sent.
exec 3>/dev/ttyS1

# Cameras 0 and 1 have contiguous buffers, as the board's has; 1 is multi-planar; 2 is scattered.
load vivid n_devs=3 node_types=1,1,1 multiplanar=1,2,1 num_inputs=1,1,1 input_types=0,0,0 \
    allocators=1,1,0
load -a virtio-gpu virtio-rng aer_inject rdma_rxe veth crc32_generic
[[ -c /dev/dma_heap/system && -c /dev/udmabuf ]]

run camera "$build/tests/rigs/test-camera"
run link env PYTHONPATH="$root/tests/driver" python3 "$root/tests/rigs/guest/link.py"
run dmabuf "$build/tests/elements/test-element-dmabuf"
newest=$root/build-rigs/versions/build-1.28
if [[ -x $newest/tests/elements/test-element-dmabuf ]]; then
    GST_PLUGIN_SYSTEM_PATH='' GST_PLUGIN_PATH=$newest/gst GST_REGISTRY=/tmp/newest.bin \
        run dma-drm "$newest/tests/elements/test-element-dmabuf"
else
    run dma-drm echo "1..0 # SKIP DMA_DRM output needs the build that ./run rig versions leaves"
fi
$short || run driver "$build/tests/driver/test-driver"

# The emulator's second way to make dma-bufs.
rm /dev/dma_heap/system
run selftest-udmabuf sh -c '"$DELCORE_COMMAND" selftest >&2 && echo "ok 1 selftest on udmabuf"'
$short || run camera-udmabuf "$build/tests/rigs/test-camera"
$short || run driver-udmabuf "$build/tests/driver/test-driver"
