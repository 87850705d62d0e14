// examples/web in Chromium, with WebGPU on its software adapter and without. SCREENSHOTS names a folder for pictures.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { chromium } from 'playwright-core';

const QUIET = ['--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update', '--disable-sync'];
const FOLDER = new URL('../../examples/web/', import.meta.url);

/** Returns the page's rows, once it has drawn two different frames. */
async function visit(context, name, flags) {
    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: [...QUIET, ...flags] });
    context.after(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1000, height: 780 } });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error));
    page.setDefaultTimeout(180_000);
    // The files are handed to the browser, so no server runs.
    await page.route('**/*', (route) => {
        const file = new URL(`.${new URL(route.request().url()).pathname}`, FOLDER);
        return route.fulfill({ path: fileURLToPath(file) });
    });
    await page.goto('http://localhost/index.html');
    await page.locator('#backend').filter({ hasNotText: 'loading' }).waitFor();

    const frame = await page.locator('canvas').evaluate((canvas) => canvas.toDataURL());
    assert.ok(frame.length > 100_000, await page.locator('#backend').textContent());
    await page.waitForFunction(([canvas, last]) => canvas.toDataURL() !== last, [await page.$('canvas'), frame]);
    if (process.env.SCREENSHOTS) {
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
    }
    assert.deepEqual(errors, []);
    return Object.fromEntries(await page.locator('dd').evaluateAll((rows) => rows.map((row) => [row.id, row.textContent])));
}

test("the page clamps on WebGPU, with the CPU's hash", async (context) => {
    const rows = await visit(context, 'webgpu', ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader']);
    assert.match(rows.backend, /on WebGPU, software adapter/);
    assert.match(rows.bits, /✓/);
    assert.match(rows.workload, /✓/);
    assert.match(rows.gpu, /million a second.*not a GPU's speed/);
});

test('without WebGPU it clamps on the CPU', async (context) => {
    const rows = await visit(context, 'cpu', ['--disable-features=WebGPU']);
    assert.match(rows.backend, /^CPU.*because/);
    assert.match(rows.workload, /✓/);
    assert.match(rows.cpu, /million a second/);
});
