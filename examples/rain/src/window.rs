//! Shows the simulation until its window is closed.

use std::sync::Arc;

use anyhow::{Context, Result};
use trueground::wgpu_31::wgpu::{self, CurrentSurfaceTexture};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::Setting;
use crate::renderer::Renderer;
use crate::simulation::Simulation;

pub fn run(setting: Setting) -> Result<()> {
    let mut app = App { setting, view: None, outcome: Ok(()) };
    EventLoop::new().context("no window can be opened; try --png rain.png")?.run_app(&mut app)?;
    app.outcome
}

struct App {
    setting: Setting,
    view: Option<View>,
    outcome: Result<()>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = View::new(events, self.setting.clone()).map(|view| self.view = Some(view));
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(view) = &mut self.view else { return };
        match event {
            WindowEvent::Resized(_) => view.configure(),
            WindowEvent::RedrawRequested => self.outcome = view.frame(),
            _ => {}
        }
        if event == WindowEvent::CloseRequested || self.outcome.is_err() {
            self.view = None;
            events.exit();
        }
    }
}

struct View {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    simulation: Simulation,
    renderer: Renderer,
}

impl View {
    fn new(events: &ActiveEventLoop, setting: Setting) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("rain"))?);
        let display = Box::new(events.owned_display_handle());
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(Arc::clone(&window))?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let configuration =
            surface.get_default_config(&adapter, 1, 1).context("the adapter cannot draw in a window")?;
        let simulation = Simulation::new(&adapter, setting)?;
        let renderer = Renderer::new(&simulation, configuration.format);
        let mut view = Self { window, surface, configuration, simulation, renderer };
        view.configure();
        Ok(view)
    }

    fn configure(&mut self) {
        let size = self.window.inner_size();
        (self.configuration.width, self.configuration.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.simulation.device, &self.configuration);
    }

    fn frame(&mut self) -> Result<()> {
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(picture) | CurrentSurfaceTexture::Suboptimal(picture) => {
                self.simulation.fall()?;
                self.simulation.collide()?;
                self.renderer.draw(&self.simulation, &picture.texture);
                self.simulation.queue.present(picture);
            }
            CurrentSurfaceTexture::Outdated => self.configure(),
            _ => {}
        }
        self.window.request_redraw();
        Ok(())
    }
}
