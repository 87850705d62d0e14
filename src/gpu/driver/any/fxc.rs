//! Finds out whether DirectX 12 has fallen back on its old shader compiler, which wgpu does not say.

use super::wgpu;

/// FXC refuses to let two invocations write one word (X3694), which WGSL and DXC allow. It is never run.
const PROBE: &str = "
    @group(0) @binding(0) var<storage, read_write> word: u32;

    @compute @workgroup_size(64)
    fn probe() {
        word += 1u;
    }";

pub(super) fn is_in_use(device: &wgpu::Device) -> bool {
    if device.adapter_info().backend != wgpu::Backend::Dx12 {
        return false;
    }
    let [outer, inner] = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal]
        .map(|filter| device.push_error_scope(filter));
    _ = super::device::compile(device, "probe", PROBE, None);
    let raised = [inner, outer].map(|scope| pollster::block_on(scope.pop()));
    raised.iter().flatten().any(|error| error.to_string().contains("FXC"))
}
