//! The part of the window that the scene is drawn in: between points of the screen and of the world.

use egui::{Align2, Color32, Painter, Pos2, Rect, vec2};
use glam::{DVec3, Vec2};

use super::player::Player;
use super::theme;
use crate::render::Camera;

/// The whole stage, or a twin's half.
#[derive(Clone, Copy)]
pub struct Pane {
    pub number: usize,
    pub rect: Rect,
    pub camera: Camera,
}

pub fn panes(stage: Rect, player: &mut Player) -> Vec<Pane> {
    let (left, right) = stage.split_left_right_at_fraction(0.5);
    let rects = if player.twin.is_some() { vec![left, right] } else { vec![stage] };
    let camera = *player.camera((rects[0].width() / rects[0].height()).clamp(1e-3, 1e3));
    rects.into_iter().enumerate().map(|(number, rect)| Pane { number, rect, camera }).collect()
}

impl Pane {
    /// In heights of the view.
    pub fn heights(&self, span: egui::Vec2) -> Vec2 {
        Vec2::new(span.x, span.y) / self.rect.height().max(1.0)
    }

    pub fn in_view(&self, at: Pos2) -> Vec2 {
        self.heights(at - self.rect.center())
    }

    pub fn eye(&self) -> DVec3 {
        self.camera.eye().as_dvec3()
    }

    pub fn ray(&self, at: Pos2) -> DVec3 {
        self.camera.ray(self.in_view(at))
    }

    /// What is seen at `at`, as deep in the view as another point.
    pub fn beside(&self, other: DVec3, at: Pos2) -> DVec3 {
        let ahead = self.camera.ray(Vec2::ZERO);
        let ray = self.ray(at);
        self.eye() + ray * ((other - self.eye()).dot(ahead) / ray.dot(ahead))
    }

    /// What is seen at `at`, in the upright plane through another point. From steeply above, it is as deep as that.
    pub fn over(&self, other: DVec3, at: Pos2) -> DVec3 {
        let ahead = self.camera.ray(Vec2::ZERO).with_y(0.0);
        let ray = self.ray(at);
        if ray.dot(ahead) < 0.3 {
            self.beside(other, at)
        } else {
            self.eye() + ray * ((other - self.eye()).dot(ahead) / ray.dot(ahead))
        }
    }

    /// The metres that so many points of the screen cover there.
    pub fn metres(&self, points: f32, there: DVec3) -> f64 {
        f64::from(points / self.rect.height().max(1.0) * self.camera.view_height()) * there.distance(self.eye())
    }

    /// None behind the eye, or so far out that it is on its way to infinity.
    pub fn place(&self, point: DVec3) -> Option<Pos2> {
        let seen = self.camera.project(point).filter(|seen| seen.length() < 1e3)?;
        Some(self.rect.center() + vec2(seen.x, seen.y) * self.rect.height())
    }

    /// A line of text at one of its sides.
    pub fn chip(&self, painter: &Painter, side: Align2, text: &str, color: Color32) {
        let text = painter.layout(text.into(), egui::FontId::proportional(12.5), color, self.rect.width() - 60.0);
        let place = side.anchor_size(side.pos_in_rect(&self.rect.shrink2(vec2(24.0, 17.0))), text.size());
        painter.rect_filled(place.expand2(vec2(12.0, 5.0)), 12, theme::PANEL.gamma_multiply(0.85));
        painter.galley(place.min, text, color);
    }
}
