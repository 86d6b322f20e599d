//! Validates a [`Control`], and converts it to the [`StepControl`] that each step's passes use.

use std::collections::{BTreeMap, HashSet};

use glam::DVec3;

use super::Simulation;
use crate::error::{Error, Result};
use crate::math::random::branch;
use crate::physics::attachment::{MOST_ATTACHED, SlotAttachment};
use crate::physics::pin_target::PinTarget;
use crate::physics::rigid::kernel::Hold;
use crate::physics::wind_zone::{MOST_WIND_ZONES, Zone};
use crate::text::grouped;
use crate::world::{Attachment, Control, Shift, StepControl, WindZone};

/// All that the caller has set, but for gravity and wind.
#[derive(Clone, Default)]
pub(super) struct Controls {
    /// The attachments as the caller gave them.
    attachments: Vec<Attachment>,
    wind_zones: Vec<WindZone>,
    /// Each attached particle with its index, sorted by body. Some may not be alive in a given step.
    attached: Vec<(u64, SlotAttachment)>,
    /// By the name of the body and the index of the pin.
    pub pins: BTreeMap<(String, u64), PinTarget>,
    pub for_step: StepControl,
}

impl Simulation {
    /// The external inputs that are in effect.
    pub fn control(&self) -> Control {
        Control {
            gravity: self.step_state.settings.gravity.into(),
            wind: self.step_state.settings.wind.into(),
            attachments: self.controls.attachments.clone(),
            wind_zones: self.controls.wind_zones.clone(),
            collider_offset: None,
            grip: None,
        }
    }

    /// Sets the external inputs from the next step on. It waits for the device only to look up a vertex newly made
    /// by tearing, or where a new gravity changes the number of automatic substeps.
    ///
    /// # Errors
    /// [`Error::Key`], with a path such as `attachments.0.targets.3`, if a value is invalid. The control is then
    /// unchanged.
    pub fn set_control(&mut self, control: Control) -> Result<(), Error> {
        require_finite("gravity", &control.gravity)?;
        require_finite("wind", &control.wind)?;
        if self.model().air.is_none() && DVec3::from(control.wind) != self.step_state.settings.wind {
            return Err(Error::at("wind", "the scene has no air; give it some, or use a wind zone"));
        }
        check_wind_zones(&control.wind_zones)?;
        let holds = self.find_holds(&control.attachments)?;
        let attached = self.find_attached(&control.attachments)?;
        let mut next = self.step_state;
        next.settings.gravity = control.gravity.into();
        if next != self.step_state {
            self.change_substeps(next.fitted(self.model())?.substeps)?;
        }
        self.controls.attached = attached;
        self.controls.for_step.holds = holds.into_iter().chain(control.grip).collect();
        self.controls.attachments = control.attachments;
        self.controls.wind_zones = control.wind_zones;
        self.step_state.settings.gravity = control.gravity.into();
        self.step_state.settings.wind = control.wind.into();
        if let Some((collider, to)) = control.collider_offset {
            let from = self.step_state.shift.map_or(DVec3::ZERO, |shift| shift.from);
            self.step_state.shift = Some(Shift { collider, from, to });
        }
        self.send_control();
        Ok(())
    }

    pub(crate) fn step_control(&self) -> &StepControl {
        &self.controls.for_step
    }

    /// Removes all that the caller has set, and forgets which vertices there are to attach.
    pub(crate) fn clear_control(&mut self) {
        self.controls = Controls::default();
        self.known_tears.take();
        self.send_control();
    }

    /// Sets all that was set in `old`, as far as it concerns the `kept` bodies, and colliders of the same name and shape.
    pub(crate) fn take_over_control(&mut self, old: &Self, kept: &[&str]) -> Result<()> {
        let mut attachments = old.controls.attachments.clone();
        attachments.retain(|attachment| kept.contains(&attachment.body.as_str()));
        self.set_control(Control { attachments, wind_zones: old.controls.wind_zones.clone(), ..self.control() })?;
        let model = self.model().clone();
        for ((name, index), pin) in old.controls.pins.iter().filter(|((name, _), _)| kept.contains(&name.as_str())) {
            let body = &model.bodies[self.number_of(name)?];
            let slot = body.coupled_slots().start + body.slot(*index);
            self.controls.pins.extend((!body.is_free()).then(|| ((name.clone(), *index), PinTarget { slot, ..*pin })));
        }
        let before = &old.step_control().driven;
        let after = &mut self.controls.for_step.driven;
        for (number, (collider, keys)) in model.colliders.iter().zip(&self.definition.description.collider).enumerate()
        {
            let Ok(was) = old.collider_named(&collider.name) else { continue };
            let earlier = &old.model().colliders[was];
            after.poses.extend(before.poses.get(&was).filter(|_| keys.kinematic).map(|poses| (number, *poses)));
            let is_same_mesh = keys.deformable
                && collider
                    .playback()
                    .zip(earlier.playback())
                    .is_some_and(|(new, old)| new.rig == old.rig && new.local_from_rig == old.local_from_rig);
            let skin = earlier.mesh_number().and_then(|mesh| before.skins.get(&mesh)).filter(|_| is_same_mesh);
            after.skins.extend(collider.mesh_number().zip(skin.cloned()));
        }
        self.send_control();
        Ok(())
    }

    /// Builds the next step's [`StepControl`], and writes it to the backend.
    pub(super) fn send_control(&mut self) {
        let bodies = &self.backend.model().bodies;
        let is_alive = |(index, attachment): &&(u64, SlotAttachment)| {
            let body = &bodies[attachment.body];
            body.has_fixed_particles() || body.live(&self.step_state).contains(index)
        };
        let zones = (0..).zip(&self.controls.wind_zones).map(|(nth, zone)| Zone {
            through: DVec3::from(zone.through).into(),
            axis: DVec3::from(zone.velocity).normalize_or_zero().into(),
            speed: DVec3::from(zone.velocity).length(),
            radius: zone.radius,
            key: branch(self.step_state.step as u32, nth),
        });
        let attachments = self.controls.attached.iter().filter(is_alive).map(|&(_, attachment)| attachment);
        self.controls.for_step.attachments = attachments.collect();
        self.controls.for_step.wind_zones = zones.collect();
        self.controls.for_step.pin_targets = self.controls.pins.values().copied().collect();
        self.backend.write_control(&self.controls.for_step);
    }

    /// The attachments that are on rigid bodies, each of which holds a centre of mass.
    fn find_holds(&self, attachments: &[Attachment]) -> Result<Vec<Hold>> {
        let mut holds: Vec<Hold> = Vec::new();
        for (number, Attachment { body: name, targets, reach }) in attachments.iter().enumerate() {
            let Some(body) = self.model().rigid.number_of(name).map(|body| body as u32) else { continue };
            require_length(&format!("attachments.{number}.reach"), *reach)?;
            for (nth, &(index, target)) in targets.iter().enumerate() {
                let key = format!("attachments.{number}.targets.{nth}");
                require_finite(&key, &target)?;
                if index > 0 || holds.iter().any(|hold| hold.body == body) {
                    return Err(Error::at(
                        &key,
                        format!("`{name}` is a rigid body, which takes one target, with the index 0"),
                    ));
                }
                holds.push(Hold { body, point: DVec3::ZERO.into(), goal: DVec3::from(target).into(), reach: *reach });
            }
        }
        Ok(holds)
    }

    fn find_attached(&self, attachments: &[Attachment]) -> Result<Vec<(u64, SlotAttachment)>> {
        if attachments.iter().map(|each| each.targets.len()).sum::<usize>() > MOST_ATTACHED {
            let cause = format!("at most {} particles can be attached", grouped(MOST_ATTACHED as u64));
            return Err(Error::at("attachments", cause));
        }
        let mut attached = Vec::new();
        let mut seen = HashSet::new();
        for (number, Attachment { body: name, targets, reach }) in attachments.iter().enumerate() {
            if self.model().rigid.number_of(name).is_some() {
                continue;
            }
            let body = self.number_of(name).map_err(|error| Error::at(&format!("attachments.{number}.body"), error))?;
            require_length(&format!("attachments.{number}.reach"), *reach)?;
            let about = &self.model().bodies[body];
            let numbering = self.numbering(about, targets.iter().map(|&(index, _)| index).max().unwrap_or(0))?;
            for (nth, &(index, target)) in targets.iter().enumerate() {
                let key = format!("attachments.{number}.targets.{nth}");
                require_finite(&key, &target)?;
                // An emitter's particle may be attached while it is not alive, since its slot depends only on its
                // index.
                let slot = if about.emitter().is_some() { Some(about.slot(index)) } else { numbering.slot(index) };
                let slot = slot.ok_or_else(|| Error::at(&key, format!("`{name}` has no particle {index}")))?;
                if !seen.insert((body, index)) {
                    return Err(Error::at(&key, format!("particle {index} of `{name}` is attached already")));
                }
                let goal = DVec3::from(target).into();
                attached.push((index, SlotAttachment { body, slot, goal, reach: *reach }));
            }
        }
        attached.sort_by_key(|(_, attachment)| attachment.body);
        Ok(attached)
    }
}

fn check_wind_zones(zones: &[WindZone]) -> Result<()> {
    if zones.len() > MOST_WIND_ZONES {
        return Err(Error::at("wind_zones", format!("there can be {MOST_WIND_ZONES} at most")));
    }
    zones.iter().enumerate().try_for_each(|(nth, zone)| {
        require_finite(&format!("wind_zones.{nth}.through"), &zone.through)?;
        require_finite(&format!("wind_zones.{nth}.velocity"), &zone.velocity)?;
        require_length(&format!("wind_zones.{nth}.radius"), zone.radius)
    })
}

pub(super) fn require_finite(key: &str, numbers: &[f64]) -> Result<()> {
    match numbers.iter().find(|&&number| !(number as f32).is_finite()) {
        Some(wrong) => Err(Error::at(key, format!("it must be finite and under 3.4e38, not {wrong:e}"))),
        None => Ok(()),
    }
}

fn require_length(key: &str, length: f64) -> Result<()> {
    require_finite(key, &[length])?;
    if length > 0.0 { Ok(()) } else { Err(Error::at(key, format!("it must be more than 0, not {length}"))) }
}
