//! The elements of `index.html`, and the browser's clock.

use std::fmt::Display;

use wasm_bindgen::{Clamped, JsCast, UnwrapThrowExt};
use web_sys::{CanvasRenderingContext2d, Element, HtmlCanvasElement, ImageData, Window};

fn window() -> Window {
    web_sys::window().unwrap_throw()
}

fn element(id: &str) -> Element {
    window().document().and_then(|document| document.get_element_by_id(id)).unwrap_throw()
}

pub fn show(id: &str, text: impl Display) {
    let (element, text) = (element(id), Some(text.to_string()));
    if element.text_content() != text {
        element.set_text_content(text.as_deref());
    }
}

pub fn present(pixels: &[[u8; 4]], width: usize) {
    let canvas: HtmlCanvasElement = element("picture").unchecked_into();
    let context: CanvasRenderingContext2d =
        canvas.get_context("2d").ok().flatten().unwrap_throw().unchecked_into();
    let image = ImageData::new_with_u8_clamped_array(Clamped(pixels.as_flattened()), width as u32);
    context.put_image_data(&image.unwrap_throw(), 0.0, 0.0).unwrap_throw();
}

pub fn seconds() -> f64 {
    window().performance().unwrap_throw().now() / 1e3
}

pub async fn next_frame() {
    let frame = js_sys::Promise::new(&mut |resolve, _| _ = window().request_animation_frame(&resolve));
    wasm_bindgen_futures::JsFuture::from(frame).await.unwrap_throw();
}
