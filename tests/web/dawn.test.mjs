// The wasm build on Chrome's WebGPU, Dawn, over the system's Vulkan.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';

import { create, globals } from 'webgpu';

import { Gpu, has_the_pinned_hash, initSync } from './pkg/on_web.js';

// wgpu takes this for a browser's window.
Object.assign(globalThis, globals, { Window: class {} });
const gpu = create(['backend=vulkan']);
Object.defineProperty(globalThis, 'navigator', { value: { gpu } });
globals.GPUSupportedFeatures.prototype.values ??= function () {
    return [...this].values();
};
initSync({ module: readFileSync(new URL('pkg/on_web_bg.wasm', import.meta.url)) });
// Dawn keeps the event loop alive.
after(() => setTimeout(() => process.exit(), 500));

/** Lets `change` see, and alter, the first argument of each call of a method. */
function intercept(context, prototype, name, change) {
    const own = prototype[name];
    return context.mock.method(prototype, name, function (argument) {
        return own.call(this, change(argument) ?? argument);
    }).mock;
}

/** A buffer that does not fit is invalid, and so is one of these two usages. */
function failAllocations(context, label) {
    const { MAP_READ, STORAGE } = globals.GPUBufferUsage;
    const spoiled = (buffer) => (buffer.label === label ? { ...buffer, usage: MAP_READ | STORAGE } : buffer);
    return intercept(context, globals.GPUDevice.prototype, 'createBuffer', spoiled);
}

async function warmCell(backend, height) {
    const cell = backend.cell(height);
    await cell.warm_up('Heights');
    return cell;
}

test('the fixed workload has its hash in wasm', () => assert.ok(has_the_pinned_hash()));

test('a cold backend asks for the fast adapter, and compiles only what is warmed up', async (context) => {
    const adapters = intercept(context, Object.getPrototypeOf(gpu), 'requestAdapter', () => undefined);
    const pipelines = intercept(context, globals.GPUDevice.prototype, 'createComputePipeline', () => undefined);
    const backend = await Gpu.cold();
    assert.equal(adapters.calls.at(-1).arguments[0].powerPreference, 'high-performance');

    const hills = backend.hills(20, false);
    await assert.rejects(hills.heights(), /await Terrain::warm_up_async with Job::Heights/);
    await hills.warm_up('Heights');
    assert.equal(await hills.heights(), 1000);
    await assert.rejects(hills.casts(0), /await Terrain::warm_up_async with Job::Rays/);
    await assert.rejects(backend.refine(false), /await Refiner::warm_up_async/);

    // A hole calls for another form of the shader.
    hills.open_hole();
    assert.ok((await hills.heights()) > 990);
    assert.deepEqual(new Set(pipelines.calls.map((call) => call.arguments[0].label)), new Set(['operations', 'copy', 'heights']));
    assert.equal(await backend.refine(true), 2);
});

for (const label of ['ground', 'edits']) {
    test(`after a failed allocation of ${label}, no answer is handed over`, async (context) => {
        const backend = await Gpu.cold();
        const first = await warmCell(backend, 4);
        assert.equal(await first.height(0.5, 0.5), 2);

        const failing = failAllocations(context, label);
        const second = backend.cell(8);
        second.raise_corner(6);
        failing.restore();
        await assert.rejects(second.height(0.5, 0.5), /an earlier call to the GPU failed.*usage/s);
        await assert.rejects(first.height(0.5, 0.5), /open a new backend/);
        assert.equal(await (await warmCell(await Gpu.cold(), 8)).height(0.5, 0.5), 4);
    });
}

test('a submission that is dropped in silence gives an error, and not the last answers', async (context) => {
    const cell = await warmCell(await Gpu.cold(), 4);
    assert.equal(await cell.height(0.5, 0.5), 2);
    const dropping = intercept(context, globals.GPUQueue.prototype, 'submit', () => []);
    await assert.rejects(cell.height(0.25, 0.25), /refused the submission/);
    dropping.restore();
    assert.equal(await cell.height(0.25, 0.25), 1);
});

test("a warm backend has every job ready, with the CPU's bits", async (context) => {
    const backend = await Gpu.adopted();
    assert.doesNotMatch(backend.name(), /soft-float/);
    const pipelines = intercept(context, globals.GPUDevice.prototype, 'createComputePipeline', () => undefined);
    for (const isMesh of [false, true]) {
        const hills = backend.hills(20, isMesh);
        assert.deepEqual([await hills.heights(), await hills.contacts(0), await hills.contacts(0.2)], [1000, 1000, 1000]);
        for (const met of [await hills.casts(0), await hills.casts(0.1), await hills.collisions(false), await hills.collisions(true)]) {
            assert.ok(met > 500, `${met}`);
        }
    }
    assert.equal(await backend.refine(false), 2);
    assert.equal(pipelines.callCount(), 0);

    // This takes two buffers, and its shader is tested while the batch is under way.
    assert.equal(await backend.hills(6000, false).heights(), 1000);
    assert.equal(pipelines.callCount(), 1);
});
